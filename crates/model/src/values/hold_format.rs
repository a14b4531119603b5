//! How a hold is saved. Earlier releases saved only the list of its lots, which had no numbers.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Hold, Stowed};

#[derive(Serialize, Deserialize)]
struct SavedHold<Lots> {
    lots: Lots,
    numbers_given: u64,
}

impl Serialize for Hold {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedHold { lots: &self.0, numbers_given: self.1 }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Hold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Hold, D::Error> {
        deserializer.deserialize_struct("SavedHold", &["lots", "numbers_given"], HoldVisitor)
    }
}

struct HoldVisitor;

impl<'de> Visitor<'de> for HoldVisitor {
    type Value = Hold;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a hold")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Hold, A::Error> {
        let saved = SavedHold::deserialize(MapAccessDeserializer::new(fields))?;
        Ok(Hold(saved.lots, saved.numbers_given))
    }

    /// A sequence is either the two fields in a frame, or the lots that an earlier release saved.
    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Hold, A::Error> {
        match elements.next_element()? {
            None => Ok(Hold::default()),
            Some(FirstElement::AllLots(lots)) => {
                let numbers_given = elements.next_element()?;
                Ok(Hold(lots, numbers_given.ok_or_else(|| Error::missing_field("numbers_given"))?))
            }
            Some(FirstElement::OneLot(first)) => {
                let mut hold = Hold::default();
                hold.push(first);
                while let Some(stowed) = elements.next_element()? {
                    hold.push(stowed);
                }
                Ok(hold)
            }
        }
    }
}

/// What a hold's sequence starts with, which tells its two forms apart.
enum FirstElement {
    AllLots(Vec<Stowed>),
    OneLot(Stowed),
}

impl<'de> Deserialize<'de> for FirstElement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<FirstElement, D::Error> {
        // A frame must be told what to expect, while saved state gives whatever it holds.
        deserializer.deserialize_seq(FirstElementVisitor)
    }
}

struct FirstElementVisitor;

impl<'de> Visitor<'de> for FirstElementVisitor {
    type Value = FirstElement;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a lot, or a list of lots")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, lots: A) -> Result<FirstElement, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(lots)).map(FirstElement::AllLots)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<FirstElement, A::Error> {
        Stowed::deserialize(MapAccessDeserializer::new(fields)).map(FirstElement::OneLot)
    }
}

#[cfg(test)]
mod tests {
    use orrery_kernel::codec::{from_frame, from_saved, to_frame, to_saved};

    use super::*;
    use crate::{Facing, Lot, Place};

    /// A lot as the last release saved it.
    #[derive(Serialize)]
    struct Unnumbered {
        lot: Lot,
        bay: Place,
        at: Place,
        facing: Facing,
    }

    #[test]
    fn a_hold_without_numbers_is_numbered_in_order_and_keeps_its_count_from_then_on() {
        for count in 0..4 {
            let lots = Vec::from_iter((0..count).map(|column| Unnumbered {
                lot: Lot::Stack { good: "ore".into(), units: 1 },
                bay: [0, 0],
                at: [column, 0],
                facing: Facing::Forward,
            }));
            let mut hold: Hold = from_saved(&to_saved(&lots)).unwrap();
            assert!(hold.0.iter().map(|stowed| stowed.number).eq(0..count.into()));

            hold.0.pop();
            assert_eq!(from_saved::<Hold>(&to_saved(&hold)).unwrap(), hold);
            assert_eq!(from_frame::<Hold>(&to_frame(&hold)).unwrap(), hold);
        }
    }
}
