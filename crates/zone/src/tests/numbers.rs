//! Actions that were all chosen from one view.

use super::*;

#[test]
fn transfers_from_one_view_move_the_lots_that_they_named_and_a_repeat_is_refused() {
    let mut arena = Arena::new("").with(&[("hauler", US, FAR), ("hauler", US, far(25.0, 0.0))]);
    arena.at_once(|zone, context| {
        for good in ["ore", "ice", "food"] {
            let lot = Lot::Stack { good: good.into(), units: 1 };
            zone.with_hold(id(1), context, |frame, hold| context.designs().stow(frame, hold, &lot));
            context.ledger().goods_produced.put(lot.kind(), 1);
        }
    });
    let transfers = |arena: &mut Arena| {
        let adverts = arena.view(US, |view| view.actions_of(id(1))).into_iter();
        Vec::from_iter(adverts.filter(|it| it.id.starts_with("transfer.")).map(|it| it.action))
    };
    let [ore, ice, food] = transfers(&mut arena)[..] else { panic!("there are three lots") };
    let refusals = [ore, ore, ice].map(|action| arena.attempt(1, action));
    assert_eq!(refusals, [None, Some(Refusal::NotInHold), None]);

    let received = arena.ship(2).belongings().hold.lots().map(|lot| lot.kind().to_string());
    assert_eq!(Vec::from_iter(received), ["ore", "ice"]);
    assert_eq!(transfers(&mut arena), [food]);
}
