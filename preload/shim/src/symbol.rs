//! An exported symbol, and the jump from it to wherever its caller is to go.

use std::ffi::{CStr, c_int};
use std::ops::Range;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use collsel_system::say;

use crate::narrow::{self, Argument, Life};
use crate::{backend, definition};

/// The arguments of any of the table's functions. All are integers or pointers, whatever the ABI,
/// and a callee ignores those beyond its own.
pub type Words = [usize; 11];

/// Any of the table's functions.
#[rustfmt::skip]
pub type Function = unsafe extern "C" fn(
    usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
) -> c_int;

/// Stands for the address of a caller that cannot be told.
pub const UNKNOWN_CALLER: usize = 0;

/// Leads no caller anywhere, and ends every list of routes.
static NO_ROUTE: Route = Route { start: 0, length: 0, target: 0, next: None };

/// What the shim knows of one of its symbols.
#[repr(C)]
pub struct Symbol {
    /// The newest route. None is ever changed or freed.
    routes: AtomicPtr<Route>,
    name: &'static CStr,
    substitute: Option<Substitute>,
    /// Takes the calls that nothing defines.
    stand_in: Function,
}

/// What makes a call for a library that lacks the function.
#[derive(Clone, Copy)]
pub enum Substitute {
    /// The same function by another name.
    Same(&'static Symbol),
    /// The form with `int`s of a large-count function with these arguments.
    Narrow(&'static Symbol, &'static [Argument], Life),
}

/// Where calls from a range of addresses go. The jump reads the fields by their offsets.
#[repr(C)]
struct Route {
    start: usize,
    length: usize,
    target: usize,
    next: Option<&'static Route>,
}

impl Symbol {
    /// `name` ends with a zero.
    pub const fn new(
        name: &'static str,
        substitute: Option<Substitute>,
        stand_in: Function,
    ) -> Self {
        let Ok(name) = CStr::from_bytes_with_nul(name.as_bytes()) else { panic!("a C string") };
        Self {
            routes: AtomicPtr::new((&raw const NO_ROUTE).cast_mut()),
            name,
            substitute,
            stand_in,
        }
    }

    /// Makes a call whose caller cannot be told.
    ///
    /// # Safety
    /// As the MPI standard says for this function.
    pub unsafe fn call(&self, [a, b, c, d, e, f, g, h, i, j, k]: Words) -> c_int {
        let target = self.target(UNKNOWN_CALLER);
        // SAFETY: the target is a definition of this function, and the contract is the same.
        unsafe { std::mem::transmute::<usize, Function>(target)(a, b, c, d, e, f, g, h, i, j, k) }
    }

    /// Answers a call that nothing defines. Its caller has a weak reference, or looked the name
    /// up, and took the shim's symbol for a sign that the function exists.
    ///
    /// # Safety
    /// As for [`Self::call`].
    pub unsafe fn stand_in(&self, words: Words) -> c_int {
        /// `MPI_ERR_COMM`, in every ABI.
        const FAILURE: c_int = 5;
        // SAFETY: the same contract.
        let made = self.substitute.and_then(|substitute| unsafe {
            match substitute {
                Substitute::Same(other) => Some(other.call(words)),
                Substitute::Narrow(plain, arguments, life) => {
                    narrow::call(plain, arguments, life, words)
                }
            }
        });
        made.unwrap_or_else(|| {
            say(format_args!("{} fails: no loaded library has it", self.name.to_string_lossy()));
            FAILURE
        })
    }

    /// The function that a call from the address `caller` is to reach.
    pub extern "C" fn target(&self, caller: usize) -> usize {
        // SAFETY: routes live for ever.
        let routes =
            std::iter::successors(unsafe { self.routes.load(Acquire).as_ref() }, |it| it.next);
        let known = { routes }.find(|route| caller.wrapping_sub(route.start) < route.length);
        known.map_or_else(|| self.add_route(caller), |route| route.target)
    }

    /// It takes no lock, since the loader may hold its own. Threads that race find the same target.
    #[cold]
    fn add_route(&self, caller: usize) -> usize {
        let (found, callers) = definition::find(self.name, caller);
        let target = match found {
            Some(found) => backend::in_place_of(found, self.name).unwrap_or(found).addr().get(),
            None if self.substitute.is_some() => self.stand_in as usize,
            // A library that is loaded later may yet have it.
            None => return self.stand_in as usize,
        };
        let Range { start, end } = callers;
        // SAFETY: routes live for ever.
        let next = unsafe { self.routes.load(Acquire).as_ref() };
        let route = Box::new(Route { start, length: end - start, target, next });
        // A route that another thread's store hides is merely found again.
        self.routes.store(Box::into_raw(route), Release);
        target
    }
}

/// Defines the static `$symbol`, and exports `$name` as a jump to its target.
macro_rules! export {
    ($symbol:ident = $name:expr, $substitute:expr) => {
        static $symbol: $crate::symbol::Symbol =
            $crate::symbol::Symbol::new(concat!($name, "\0"), $substitute, stand_in);

        $crate::symbol::over_words!(fn stand_in => $symbol.stand_in);

        #[cfg(not(target_arch = "x86_64"))]
        $crate::symbol::over_words!(#[unsafe(export_name = $name)] fn jump => $symbol.call);

        /// The six instructions of a call from the newest route, and the walk along the others.
        #[cfg(target_arch = "x86_64")]
        #[unsafe(naked)]
        #[unsafe(export_name = $name)]
        unsafe extern "C" fn jump() {
            std::arch::naked_asm!(
                "mov r11, [rip + {symbol}]",
                "2: mov rax, [rsp]",
                "sub rax, [r11]",
                "cmp rax, [r11 + 8]",
                "jae 3f",
                "jmp [r11 + 16]",
                "3: mov r11, [r11 + 24]",
                "test r11, r11",
                "jnz 2b",
                "lea r11, [rip + {symbol}]",
                "jmp {first_call}",
                symbol = sym $symbol,
                first_call = sym $crate::symbol::first_call,
            )
        }
    };
}

/// Defines a [`Function`] that hands its arguments to a method of a symbol.
macro_rules! over_words {
    ($(#[$attribute:meta])* fn $function:ident => $symbol:ident.$method:ident) => {
        $(#[$attribute])*
        unsafe extern "C" fn $function(
            a: usize, b: usize, c: usize, d: usize, e: usize, f: usize,
            g: usize, h: usize, i: usize, j: usize, k: usize,
        ) -> std::ffi::c_int {
            // SAFETY: the arguments are the program's, for this same function of MPI.
            unsafe { $symbol.$method([a, b, c, d, e, f, g, h, i, j, k]) }
        }
    };
}

pub(crate) use {export, over_words};

/// Jumps to the target of the symbol in `r11`, with the caller's arguments and return address.
///
/// # Safety
/// Only an exported symbol jumps here.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
pub unsafe extern "C" fn first_call() {
    std::arch::naked_asm!(
        // The seventh word aligns the stack.
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push rax",
        "mov rdi, r11",
        "mov rsi, [rsp + 56]",
        "call {target}",
        "pop r11; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "jmp rax",
        target = sym Symbol::target,
    )
}
