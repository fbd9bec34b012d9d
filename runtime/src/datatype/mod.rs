//! Where the bytes of a typed buffer lie: runs, strides and lists of those.
//!
//! Schedules move the *packed* bytes, which are those of the runs in order. Any stretch of them can
//! be copied by itself, so a transfer never needs a packed copy of the whole buffer.

mod copy;

use std::ops::Range;
use std::sync::Arc;

/// Some packed bytes, and their places relative to an address.
#[derive(Clone, Debug, Default)]
pub struct TypeMap {
    /// What the form's places are relative to.
    start: isize,
    bytes: usize,
    form: Form,
}

/// How a map's bytes lie.
#[derive(Clone, Debug, Default)]
pub enum Form {
    #[default]
    Run,
    /// Equal runs at equal distances.
    Runs { run_bytes: usize, stride: isize },
    /// The same for anything else.
    Items { item: Arc<TypeMap>, stride: isize },
    /// Each part, with the packed bytes up to its end.
    List(Arc<Vec<(usize, TypeMap)>>),
}

impl TypeMap {
    /// Consecutive bytes from the address.
    #[inline]
    pub fn run(bytes: usize) -> Self {
        Self { start: 0, bytes, form: Form::Run }
    }

    /// The packed length.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Where the bytes start, if they are one run.
    #[inline]
    pub fn run_start(&self) -> Option<isize> {
        matches!(self.form, Form::Run).then_some(self.start)
    }

    /// Its form, and what the places of that are relative to.
    pub fn parts(&self) -> (isize, &Form) {
        (self.start, &self.form)
    }

    /// The same, `distance` further on.
    #[inline]
    pub fn shifted(self, distance: isize) -> Self {
        Self { start: self.start.wrapping_add(distance), ..self }
    }

    /// `count` of these, each `stride` after the last.
    #[inline]
    pub fn repeated(self, count: usize, stride: isize) -> Self {
        let Self { start, bytes, .. } = self;
        let continues =
            |each: usize, inner: isize| inner.wrapping_mul((bytes / each) as isize) == stride;
        let form = match self.form {
            _ if count == 0 || bytes == 0 => return Self::default(),
            form if count == 1 => form,
            Form::Run if stride == bytes as isize => Form::Run,
            Form::Run => Form::Runs { run_bytes: bytes, stride },
            form @ Form::Runs { run_bytes, stride } if continues(run_bytes, stride) => form,
            form => Form::Items { item: Arc::new(Self { start: 0, bytes, form }), stride },
        };
        Self { start, bytes: bytes * count, form }
    }

    /// The `parts`, one after another.
    pub fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        // Millions of parts are no rarity, so the list is neither grown nor copied.
        let parts = parts.into_iter();
        let (mut list, mut bytes) = (Vec::<(usize, Self)>::with_capacity(parts.size_hint().0), 0);
        for part in parts.filter(|part| part.bytes > 0) {
            bytes += part.bytes;
            let joins = |last: &Self| {
                let end = last.run_start().map(|start| start.wrapping_add_unsigned(last.bytes));
                end.is_some() && end == part.run_start()
            };
            match list.last_mut() {
                Some((end, last)) if joins(last) => {
                    (*end, last.bytes) = (bytes, last.bytes + part.bytes)
                }
                _ => list.push((bytes, part)),
            }
        }
        list.shrink_to_fit();
        match list.len() {
            0 | 1 => list.pop().map(|(_, only)| only).unwrap_or_default(),
            _ => Self { start: 0, bytes, form: Form::List(list.into()) },
        }
    }

    /// The map of the `bytes` that follow the first `skip`.
    pub fn stretch(&self, skip: usize, bytes: usize) -> Self {
        let end = skip + bytes;
        let of_items = |item: &Self, stride: isize| {
            let (first, last) = (skip / item.bytes, (end - 1) / item.bytes);
            let part = |index: usize| {
                let from = skip.max(index * item.bytes);
                let part =
                    item.stretch(from % item.bytes, end.min((index + 1) * item.bytes) - from);
                part.shifted(index as isize * stride)
            };
            let between = item.clone().repeated((last - first).saturating_sub(1), stride);
            let between = between.shifted((first + 1) as isize * stride);
            if first == last { part(first) } else { Self::list([part(first), between, part(last)]) }
        };
        let stretch = match &self.form {
            _ if bytes == 0 => return Self::default(),
            _ if bytes == self.bytes => return self.clone(),
            Form::Run => Self::run(bytes).shifted(skip as isize),
            Form::Runs { run_bytes, stride } => of_items(&Self::run(*run_bytes), *stride),
            Form::Items { item, stride } => of_items(item, *stride),
            Form::List(parts) => {
                let rest = &parts[parts.partition_point(|(stop, _)| *stop <= skip)..];
                Self::list(rest.iter().map_while(|(stop, part)| {
                    let (start, from) = (stop - part.bytes, skip.max(stop - part.bytes));
                    (start < end).then(|| part.stretch(from - start, end.min(*stop) - from))
                }))
            }
        };
        stretch.shifted(self.start)
    }

    /// From its lowest place to just past its highest.
    pub fn reach(&self) -> Range<isize> {
        let strided = |one: Range<isize>, count: usize, stride: isize| {
            let last = (count as isize - 1) * stride;
            one.start + last.min(0)..one.end + last.max(0)
        };
        let reach = match self.form {
            Form::Run => 0..self.bytes as isize,
            Form::Runs { run_bytes, stride } => {
                strided(0..run_bytes as isize, self.bytes / run_bytes, stride)
            }
            Form::Items { ref item, stride } => {
                strided(item.reach(), self.bytes / item.bytes, stride)
            }
            Form::List(ref parts) => {
                let hull =
                    |a: Range<isize>, b: Range<isize>| a.start.min(b.start)..a.end.max(b.end);
                parts.iter().map(|(_, part)| part.reach()).reduce(hull).unwrap_or(0..0)
            }
        };
        self.start + reach.start..self.start + reach.end
    }

    /// About how much memory it holds. A list that several parts share counts for each.
    pub fn held_bytes(&self) -> usize {
        match &self.form {
            Form::Run | Form::Runs { .. } => 0,
            Form::Items { item, .. } => item.held_bytes(),
            Form::List(parts) => {
                size_of_val(parts.as_slice())
                    + parts.iter().map(|it| it.1.held_bytes()).sum::<usize>()
            }
        }
    }

    /// Whether it has a list, which takes long to build.
    pub fn is_irregular(&self) -> bool {
        match &self.form {
            Form::Run | Form::Runs { .. } => false,
            Form::Items { item, .. } => item.is_irregular(),
            Form::List(_) => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A random map, and the place of each of its packed bytes.
    fn random(depth: usize, draw: &mut fastrand::Rng) -> (TypeMap, Vec<isize>) {
        let shift = draw.isize(-3..4) * isize::from(draw.bool());
        let (map, places): (_, Vec<isize>) = match if depth == 0 { 0 } else { draw.usize(1..3) } {
            0 => {
                let bytes = draw.choice([0, 1, 3, 4, 8, 16, 70]).unwrap();
                (TypeMap::run(bytes), (0..bytes as isize).collect())
            }
            1 => {
                let ((item, places), count) = (random(depth - 1, draw), draw.usize(0..5));
                let stride = item.bytes as isize * draw.isize(-2..3);
                let all =
                    (0..count as isize).flat_map(|n| places.iter().map(move |at| at + n * stride));
                (item.repeated(count, stride), all.collect())
            }
            _ => {
                let (parts, places): (Vec<_>, Vec<_>) =
                    (0..3).map(|_| random(depth - 1, draw)).unzip();
                (TypeMap::list(parts), places.concat())
            }
        };
        (map.shifted(shift), places.iter().map(|at| at + shift).collect())
    }

    #[test]
    fn any_stretch_of_any_map_is_copied_from_and_to_its_places() {
        for seed in 0..3000 {
            let mut draw = fastrand::Rng::with_seed(seed);
            let (map, places) = random(draw.usize(0..4), &mut draw);
            assert_eq!(map.bytes(), places.len());
            if let (Some(&lowest), Some(highest)) = (places.iter().min(), places.iter().max()) {
                assert_eq!(map.reach(), lowest..highest + 1, "{seed}");
            }
            let reach = places.iter().map(|at| at.unsigned_abs()).max().unwrap_or(0) + 1;
            let mut memory: Vec<u8> =
                std::iter::repeat_with(|| draw.u8(..)).take(2 * reach).collect();
            let skip = draw.usize(0..=places.len());
            let stretch = &places[skip..draw.usize(skip..=places.len())];
            let indices = || stretch.iter().map(|at| reach.wrapping_add_signed(*at));

            let mut packed = vec![0; stretch.len()];
            // SAFETY: `memory` reaches as far as the map does, and `packed` holds the stretch.
            unsafe {
                map.pack(memory.as_mut_ptr().add(reach), skip, packed.as_mut_ptr(), packed.len())
            };
            assert!(indices().map(|at| memory[at]).eq(packed.iter().copied()), "{seed}");

            let (alone, mut again) = (map.stretch(skip, packed.len()), vec![0; packed.len()]);
            assert_eq!(alone.bytes(), packed.len(), "{seed}");
            // SAFETY: as above.
            unsafe { alone.pack(memory.as_ptr().add(reach), 0, again.as_mut_ptr(), again.len()) };
            assert_eq!(again, packed, "{seed}");

            let mut expected = memory.clone();
            packed.fill_with(|| draw.u8(..));
            indices().zip(&packed).for_each(|(at, &byte)| expected[at] = byte);
            // SAFETY: as above.
            unsafe {
                map.unpack(memory.as_mut_ptr().add(reach), skip, packed.as_ptr(), packed.len())
            };
            assert_eq!(memory, expected, "{seed}");
        }
    }

    #[test]
    fn what_has_no_gaps_is_one_run() {
        let pair = TypeMap::list([TypeMap::run(8), TypeMap::run(4).repeated(2, 4).shifted(8)]);
        assert_eq!(pair.shifted(5).repeated(1000, 16).run_start(), Some(5));
    }
}
