//! The order of a tick, and the limits on it.

use crate::rig::Rig;

const CRIERS: &str =
    "devices = [{ name = 'a', prefab = 'Crier' }, { name = 'b', prefab = 'Crier' }]";

#[test]
fn a_tick_has_its_seven_steps_in_order() {
    let mut rig = Rig::new(&format!(
        "{CRIERS}\ndrivers = [
            {{ name = 'second', when = 'b.Say == 1', do = [{{ emit = 'fired' }}, {{ set = 'a.Say = 2' }}, {{ emit = 'late', after = '500ms' }}] }},
            {{ name = 'first', when = 'a.Say == 2', do = [{{ emit = 'fired' }}] }},
        ]"
    ));
    rig.step(&["b.Say = 1", "b.Loud = 1", "a.Loud = 1"]);
    assert_eq!(
        rig.signals(),
        "second:fired first:fired b:Say=1 b:Loud=1 a:Loud=1 a:Say=2 a:end b:end"
    );
    assert_eq!(
        rig.step(&["a.Say = 3"]).signals(),
        "second:late a:start b:start a:Say=3 a:end b:end"
    );
}

#[test]
fn scheduled_actions_go_by_tick_phase_device_and_insertion() {
    let mut rig = Rig::new(&format!(
        "{CRIERS}\ndrivers = [{{ name = 'plan', when = 'a.Say == 0', do = [
            {{ set = 'a.Say = 6', after = '1.1s', phase = -9 }},
            {{ set = 'a.Say = 5', after = '1s', phase = 1 }},
            {{ set = 'b.Say = 4', after = '1s' }},
            {{ set = 'a.Say = 3', after = '1s' }},
            {{ set = 'a.Say = 2', after = '1s' }},
            {{ set = 'b.Say = 1', after = '1s', phase = -1 }},
        ] }}]"
    ));
    let heard = [(); 4].map(|()| rig.step(&[]).signals());
    assert_eq!(heard, ["", "", "b:Say=1 a:Say=3 a:Say=2 b:Say=4 a:Say=5", "a:Say=6"]);
}

#[test]
fn a_write_of_an_unchanged_value_is_heard_and_traced() {
    let mut rig = Rig::new(&format!(
        "{CRIERS}\ndrivers = [{{ name = 'echo', on_write = 'a.Say', while = 'b.Say == 0', do = [{{ emit = 'heard' }}] }}]"
    ));
    rig.network.trace();
    assert_eq!(
        rig.step(&["a.Say = 0", "a.Say = 0"]).signals(),
        "a:Say=0 echo:heard a:Say=0 echo:heard"
    );
    let told = Vec::from_iter(rig.network.take_trace().map(|it| (it.what, it.cause, it.is_change)));
    assert_eq!(told, vec![("a.Say: 0 -> 0".into(), "the timeline".into(), false); 2]);
    assert_eq!(rig.step(&["b.Say = 1", "a.Say = 0"]).signals(), "b:Say=1 a:Say=0");
}

#[test]
fn when_fires_as_it_comes_true_and_while_on_every_tick() {
    let mut rig = Rig::new(
        "devices = [{ name = 'x', prefab = 'Lamp', fields = { On = 0 } }]
        drivers = [{ name = 'w', when = 'x.On > 0', do = [{ emit = 'once' }] }, { name = 'w2', while = 'x.On > 0', do = [{ emit = 'each' }] }]",
    );
    let heard = [1, 2, 0, 1].map(|it| rig.step(&[&format!("x.On = {it}")]).signals());
    assert_eq!(heard, ["w:once w2:each", "w2:each", "", "w:once w2:each"]);

    let mut button = Rig::new(
        "devices = [{ name = 'x', prefab = 'StructureVendingMachine', fields = { ImportCount = 0 } }]
        drivers = [{ name = 'w', when = 'x.ImportCount > 0', do = [{ set = 'x.ImportCount = 0' }, { emit = 'press' }] }]",
    );
    assert_eq!([(); 3].map(|()| button.step(&["x.ImportCount = 1"]).signals()), ["w:press"; 3]);
}

#[test]
fn drivers_that_trigger_each_other_for_ever_hit_a_limit() {
    let fault = |drivers: &str| {
        let mut rig = Rig::new(&format!(
            "devices = [{{ name = 'x', prefab = 'Lamp', fields = {{ A = 0, B = 0 }} }}]\ndrivers = [{drivers}]"
        ));
        rig.step(&["x.A = 1"]);
        for _ in 0..30 {
            rig.step(&[]);
        }
        rig.network.fault().map(String::from)
    };
    let ping = "{ name = 'ping', on_write = 'x.A', do = [{ set = 'x.B = 1' }] }";
    let pong = |steps: &str| {
        fault(&format!("{ping}, {{ name = 'pong', on_write = 'x.B', do = [{steps}] }}"))
    };
    assert_eq!(pong("{ set = 'x.A = 1', after = '1s' }"), None);
    assert_eq!(
        pong("{ set = 'x.A = 1' }").unwrap(),
        "driver `ping`, on a write to `x.A`, passed the limit of 100 writes that answer each other in one tick"
    );
    assert!(
        pong(&["{ set = 'x.A = 1' }"; 3].join(","))
            .unwrap()
            .contains("limit of 100000 writes that are heard")
    );
    let breeding = pong(&["{ set = 'x.A = 1', after = '1s' }"; 11].join(",")).unwrap();
    assert_eq!(breeding, "driver `pong` passed the limit of 100000 scheduled actions");
}
