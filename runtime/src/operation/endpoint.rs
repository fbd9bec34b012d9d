//! One rank's end of a communicator.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use collsel_algorithms::{Algorithm, Collective};
use collsel_profiles::Parameters;

use super::runtime::{Rules, Setting};
use super::sizing::{SIZED, Sizing};
use super::steering::{NO_CALL, Steering};
use super::stock::Stock;
use super::{Membership, Runtime};
use crate::progress::Turn;
use crate::team::{Group, Members};
use crate::transport::{Context, Tag};

/// A group, a context, and the rules for their layout. All but the context may be shared, so this
/// takes a few words however many ranks there are.
pub struct Endpoint {
    pub runtime: Arc<Runtime>,
    pub group: Arc<Group>,
    pub context: Context,
    /// That of the next call. A blocking call in MPI's terms leaves it as it is, so ranks stay in
    /// step if some skip one that has no data. MPI forbids that, but libraries let it pass.
    pub(super) tag: Cell<Tag>,
    pub(super) stock: RefCell<Stock>,
    pub(super) rules: RefCell<Arc<Rules>>,
    /// The rules' id, and whether this is the runtime's own MPI communicator, which `native` needs.
    pub(super) cache_id: Cell<u64>,
    pub(super) sizings: [Cell<Sizing>; SIZED.len()],
    /// The size of the last blocking call.
    pub(crate) last_bytes: Cell<usize>,
    /// It is dropped before the membership, which may end the experiment.
    pub(super) steering: Option<Box<Steering>>,
    setting: Arc<Setting>,
    membership: Arc<Membership>,
}

/// An endpoint that waits for its context.
pub struct Blueprint {
    setting: Arc<Setting>,
    rules: Arc<Rules>,
    membership: Arc<Membership>,
}

impl Endpoint {
    /// That of all the ranks of `runtime`, which has context 0.
    pub fn first(runtime: Runtime) -> Self {
        let (setting, rules) = (runtime.world.clone(), runtime.world.rules.clone());
        let runtime = Arc::new(runtime);
        if let Some(helper) = &runtime.driver.helper {
            let runtime = Arc::downgrade(&runtime);
            helper.employ(move || runtime.upgrade().map_or(Turn::Idle, |it| it.driver.help()));
        }
        Blueprint { setting, rules, membership: Arc::new(Membership(runtime)) }.build(0)
    }

    /// One with the same ranks and forced algorithms.
    pub fn duplicate(&self) -> Blueprint {
        let (setting, rules) = (self.setting.clone(), self.rules.borrow().clone());
        Blueprint { setting, rules, membership: self.membership.clone() }
    }

    /// One for some ranks of the runtime. Another thread may be using `self` meanwhile.
    pub fn subset(&self, members: Members) -> Blueprint {
        let setting = self.runtime.setting(members);
        Blueprint { rules: setting.rules.clone(), setting, membership: self.membership.clone() }
    }

    pub fn parameters(&self) -> &Parameters {
        &self.setting.parameters
    }

    pub fn force(&self, collective: Collective, algorithm: Option<Algorithm>) {
        let mut rules = self.rules.borrow_mut();
        // The first change copies a table that others share.
        let mut table = match Arc::get_mut(&mut rules) {
            Some(own) => std::mem::take(&mut own.table),
            None => rules.table.clone(),
        };
        table.force(collective, algorithm);
        *rules = Rules::new(table);
        self.sizings.iter().zip(&rules.thresholds).for_each(|(it, all)| it.set(Sizing::new(all)));
        drop(rules);
        self.steering.iter().for_each(|steering| steering.forget_plans());
        self.rekey();
    }

    /// Has later calls find the plans of what is chosen now.
    pub(super) fn rekey(&self) {
        let id = self.rules.borrow().id;
        self.cache_id
            .set(cache_id(self.steering.as_ref().map_or(id, |it| it.id(id)), self.context));
    }

    /// The size below which calls in MPI's terms are all the library's, and unobserved. With `None`,
    /// that holds for every size.
    #[inline]
    pub fn first_own_bytes(&self, collective: Collective) -> Option<usize> {
        let may_yield = self.parameters().reproducible && collective.reduces();
        match may_yield || self.runtime.trace.is_some() || self.is_steered() {
            true => Some(0),
            false => self.rules.borrow().first_own_bytes[collective as usize],
        }
    }

    /// The tag by which some of its ranks agree on a new context.
    pub fn agreement_tag(&self) -> Tag {
        Tag::agreement(self.context)
    }
}

impl Blueprint {
    pub fn group(&self) -> &Arc<Group> {
        &self.setting.group
    }

    /// The endpoint, which takes over a hold on `context`.
    pub fn build(self, context: Context) -> Endpoint {
        let Self { setting, rules, membership } = self;
        Endpoint {
            runtime: membership.0.clone(),
            group: setting.group.clone(),
            context,
            tag: Cell::new(Tag::call(context, 0)),
            stock: RefCell::default(),
            cache_id: Cell::new(cache_id(rules.id, context)),
            last_bytes: Cell::new(NO_CALL),
            steering: membership
                .0
                .experiment
                .as_ref()
                .filter(|_| setting.group.members.len() > 1)
                .map(Steering::new),
            sizings: rules.thresholds.each_ref().map(|it| Sizing::new(it).into()),
            rules: RefCell::new(rules),
            setting,
            membership,
        }
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        let contexts = &mut self.runtime.driver.engine().resources.contexts;
        // Context 0 is never given out again, since it is the one that may call `native`.
        let own = (self.context > 0).then_some(self.context);
        self.stock.get_mut().contexts.drain(..).chain(own).for_each(|it| contexts.release(it));
    }
}

fn cache_id(id: u64, context: Context) -> u64 {
    id << 1 | u64::from(context == 0)
}
