use orrery_kernel::codec;
use orrery_model::{Name, PilotCommand, PilotView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Registry;

/// Flies one side's ships in one live zone. The value is the brain's memory,
/// and is saved with the zone.
///
/// A brain must be deterministic: no clock, no unseeded randomness, no
/// iteration over a `HashMap`, and the `libm` crate for all of floating point
/// but `+ - * /` and `sqrt`.
pub trait Brain: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    /// What scenarios call it, such as `doctrine.v1`.
    const ID: &'static str;
    /// Of the saved memory. Raise it when older memory no longer deserializes.
    const VERSION: u32 = 1;

    /// Called after every step. The commands take effect in the next.
    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>);

    /// Reads memory that another version saved, as MessagePack with named
    /// fields. By default the brain starts afresh.
    fn upgrade(_version: u32, _memory: &[u8]) -> Self {
        Self::default()
    }
}

pub(crate) trait AnyBrain: Send {
    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>);
    fn save(&self) -> Saved;
    fn duplicate(&self) -> Box<dyn AnyBrain>;
}

impl<B: Brain> AnyBrain for B {
    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        Brain::fly(self, view, commands);
    }

    fn save(&self) -> Saved {
        Saved { id: B::ID.into(), version: B::VERSION, memory: codec::to_saved(self) }
    }

    fn duplicate(&self) -> Box<dyn AnyBrain> {
        Box::new(self.clone())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Saved {
    id: Name,
    version: u32,
    #[serde(with = "serde_bytes")]
    memory: Vec<u8>,
}

pub(crate) fn wake<B: Brain>(saved: Option<&Saved>) -> Box<dyn AnyBrain> {
    Box::new(match saved {
        None => B::default(),
        Some(saved) if saved.version != B::VERSION => B::upgrade(saved.version, &saved.memory),
        Some(saved) => codec::from_saved(&saved.memory)
            .unwrap_or_else(|error| panic!("brain `{}` cannot read its memory: {error}", B::ID)),
    })
}

/// A brain in its zone. After a restore it stays as bytes until it next flies.
pub struct Seat(Occupant);

enum Occupant {
    Asleep(Saved),
    Awake(Box<dyn AnyBrain>),
}

impl Seat {
    /// Panics if no brain has this id.
    pub fn new(id: &str, registry: &Registry) -> Seat {
        Seat(Occupant::Awake(registry.waker(id)(None)))
    }

    pub fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>, registry: &Registry) {
        if let Occupant::Asleep(saved) = &self.0 {
            self.0 = Occupant::Awake(registry.waker(&saved.id)(Some(saved)));
        }
        if let Occupant::Awake(brain) = &mut self.0 {
            brain.fly(view, commands);
        }
    }
}

impl Clone for Seat {
    fn clone(&self) -> Seat {
        Seat(match &self.0 {
            Occupant::Asleep(saved) => Occupant::Asleep(saved.clone()),
            Occupant::Awake(brain) => Occupant::Awake(brain.duplicate()),
        })
    }
}

impl Serialize for Seat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Occupant::Asleep(saved) => saved.serialize(serializer),
            Occupant::Awake(brain) => brain.save().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Seat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Seat, D::Error> {
        Saved::deserialize(deserializer).map(|saved| Seat(Occupant::Asleep(saved)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Counter<const VERSION: u32>(u32);

    impl<const VERSION: u32> Brain for Counter<VERSION> {
        const ID: &'static str = "counter";
        const VERSION: u32 = VERSION;

        fn fly(&mut self, _: &PilotView, _: &mut Vec<PilotCommand>) {
            self.0 += 1;
        }

        fn upgrade(version: u32, memory: &[u8]) -> Self {
            Counter(100 * version + codec::from_saved::<u32>(memory).unwrap())
        }
    }

    #[test]
    fn memory_survives_a_save_and_older_memory_is_upgraded() {
        let first = Registry::default().with_brain::<Counter<1>>().unwrap();
        let second = Registry::default().with_brain::<Counter<2>>().unwrap();
        let mut seat = Seat::new("counter", &first);
        for (registry, expected) in [(&first, 1), (&first, 2), (&second, 103), (&second, 104)] {
            seat.fly(&PilotView::default(), &mut Vec::new(), registry);
            let bytes = codec::to_saved(&seat);
            let saved: Saved = codec::from_saved(&bytes).unwrap();
            assert_eq!(codec::from_saved::<u32>(&saved.memory).unwrap(), expected);
            seat = codec::from_saved(&bytes).unwrap();
        }
        let duplicate = first.with_brain::<Counter<2>>().err().unwrap();
        assert_eq!(duplicate.to_string(), "two brains have the id `counter`");
    }
}
