//! When chips run, how they fail, and what their programs may be.

use orrery_devices::Program;
use orrery_kernel::{Id, Rng, Tick};

use crate::rig::{Rig, chip_network, compile};

#[test]
fn a_chip_runs_128_lines_a_tick_or_until_it_yields_or_sleeps() {
    let counts = |source: &str| {
        let mut rig = Rig::with_chip(source);
        [(); 5].map(|()| rig.step(&[]).read("chip.registers.r0")).join(" ")
    };
    assert_eq!(counts("add r0 r0 1\nj 0"), "64 128 192 256 320");
    assert_eq!(counts("add r0 r0 1\n\n# Blank lines count.\nj 0"), "32 64 96 128 160");
    assert_eq!(counts("add r0 r0 1\nyield\nj 0"), "1 2 3 4 5");
    assert_eq!(counts("add r0 r0 1\nsleep 1\nj 0"), "1 1 2 2 3");
    assert_eq!(counts("add r0 r0 1\nsleep nan\nj 0"), "1 2 3 4 5");
    assert_eq!(counts("add r0 r0 1"), "1 1 1 1 1");
    assert_eq!(counts("add r0 r0 1\ns db On 0\nyield\nj 0"), "1 1 1 1 1");
}

#[test]
fn chips_run_in_order_after_writes_from_outside_and_before_drivers() {
    let mut rig = Rig::new(
        "devices = [
            { name = 'b', prefab = 'StructureCircuitHousing', source = \"l r0 db Setting\\nmul r0 r0 2\\ns db Setting r0\" },
            { name = 'a', prefab = 'StructureCircuitHousing', pins = ['', 'b'], source = \"l r0 d1 Setting\\ns db Setting r0\" },
        ]
        drivers = [{ name = 'saw', when = 'a.Setting == 6', do = [{ emit = 'six' }] }]",
    );
    assert_eq!(rig.step(&["b.Setting = 3"]).signals(), "saw:six");
}

#[test]
fn a_chip_that_sleeps_or_only_waits_asks_for_no_ticks() {
    let next_tick = |source: &str| {
        let mut rig = Rig::with_chip(source);
        rig.step(&[]).step(&[]).step(&[]).network.next_tick(0, || false)
    };
    assert_eq!(next_tick("sleep 60\nj 0"), Some(120));
    assert_eq!(next_tick("yield\nl r0 d0 Temperature\ns db Setting r0\nj 0"), None);
    assert_eq!(next_tick("yield\ns db Setting nan\nj 0"), None);
    assert_eq!(next_tick("s db On 0\nsleep 9"), None);
    assert_eq!(next_tick("hcf"), None);
    assert_eq!(next_tick("yield\nadd r0 r0 1\nj 0"), Some(3));
    // Its registers are the same after most ticks, but the next roll may differ.
    assert_eq!(next_tick("yield\nrand r0\nslt r0 r0 1e-9\nj 0"), Some(3));
}

#[test]
fn a_fault_stops_only_its_chip_and_names_its_line() {
    for (line, why) in [
        ("hcf", "it ran `hcf`"),
        ("l r0 d3 On", "no device is on pin d3"),
        ("l r0 d0 Open", "device `hot` has no field `Open`"),
        ("s d0 PrefabHash 1", "`PrefabHash` cannot be written"),
        ("l r0 d0 9999", "no LogicType has the number 9999"),
        ("ld r0 77 On", "no device has that id"),
        ("ls r0 d1 3 Occupied", "device `bin` has no slot 3"),
        ("pop r0", "device `chip` has no address -1 among its 512 memory cells"),
        ("poke 512 1", "device `chip` has no address 512 among its 512 memory cells"),
        ("move rr1 1", "there is no register 99"),
        ("s dr1 On 1", "there is no pin 99"),
        ("j -1", "there is no line -1 to jump to"),
        ("lb r0 1 On 4", "there is no batch mode 4"),
        ("ext r0 1 50 4", "4 bits from bit 50 do not lie within the 53 of a number"),
        ("s d2 Say nan", "`crier.Say` cannot be set to NaN"),
    ] {
        let mut rig = Rig::with_chip(&format!("move r1 99\n{line}\ns db Setting 1"));
        assert_eq!(
            rig.step(&[]).step(&["crier.Say = 1"]).signals(),
            format!("chip:2: {why} crier:Say=1")
        );
        assert_eq!(rig.read("chip.Error chip.Setting chip.line"), "1 0 2");
    }
}

#[test]
fn a_new_program_keeps_the_stack_clears_the_rest_and_is_saved() {
    let mut rig = Rig::with_chip("push 7\nmove r5 1\nhcf");
    let program = Program::compile("get r0 db 0\nadd r1 r1 r0\nyield\nj 0").unwrap();
    rig.step(&[]).network.load_program("chip", program).unwrap();
    for _ in 0..3 {
        let saved = rig.save();
        rig.restore(&saved).step(&[]);
    }
    assert_eq!(rig.read("chip.Error chip.registers.r1 chip.registers.r5"), "0 21 0");
    assert!(rig.save().len() < 1500, "the untouched stack is left out");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (line, phrase) in [
        ("mov r0 1", "`mov` is not an instruction"),
        ("add r0 1", "too few operands"),
        ("yield 1", "too many operands"),
        ("move 1 r0", "`1` is not a register"),
        ("move r18 0", "`r18` is not a register"),
        ("j strat", "did you mean `start`"),
        ("start:", "has been given a meaning already"),
        ("again: yield", "is not alone in its line"),
        ("alias x d6", "neither a register nor a pin"),
        ("define x r0", "`r0` is not a number"),
        ("move r0 HASH(\"x)", "a quote is not closed"),
        (&"#".repeat(20_000), "longer than the limit of 16 KiB"),
    ] {
        let error = compile(&chip_network(&format!("start:\r\n{line}"))).err().expect(line);
        let said = format!("{}: {}", error.problem, error.fix);
        assert!(
            error.key == "net.devices.0.source.2" && said.contains(phrase),
            "{}: {said}",
            error.key
        );
    }
    let error =
        compile("devices = [{ name = 'it', prefab = 'Lamp', source = 'yield' }]").err().unwrap();
    assert!(error.problem.contains("holds no chip"));
}

#[test]
fn a_line_that_cannot_work_in_its_network_is_warned_of() {
    let lints = |source| compile(&chip_network(source)).unwrap().lints;
    for (source, mistake) in [
        ("l r0 d0 Temprature", "uses `Temprature`, a field that device `hot` lacks"),
        ("s d4 On 1", "uses d4, which `pins` leaves unset"),
        ("s db Docked 1", "writes `Docked`, which can only be read"),
        ("sb HASH(\"Bin\") Opn 1", "uses `Opn`, a field that device `bin` lacks"),
        ("sb HASH(\"Bim\") On 1", "names a prefab that no device of its network has"),
    ] {
        assert_eq!(lints(source), [format!("line 1 of the chip in `chip` {mistake}")]);
    }
    assert!(lints("bdns d4 2\ns d4 On 1\nl r0 db Docked").is_empty());
}

#[test]
fn a_chip_pauses_once_it_has_gone_through_many_cells_in_a_tick() {
    // Each `clr` goes through 512 cells, so the twentieth passes 10,000.
    let mut rig = Rig::with_chip("add r0 r0 1\nclr db\nj 0");
    assert_eq!([(); 2].map(|()| rig.step(&[]).read("chip.registers.r0")), ["20", "40"]);
}

#[test]
fn the_cause_of_a_fault_is_short_whatever_the_program_says() {
    let mut rig = Rig::with_chip(&format!("l r0 d0 {}", "x".repeat(16_000)));
    assert!((100..400).contains(&rig.step(&[]).signals().len()));
}

/// Each line of a fuzzed program is kept if it compiles, so that the programs also get to run.
#[test]
fn no_text_makes_the_compiler_or_a_chip_panic() {
    const MNEMONICS: &str = "move add mod sll srl ext ins lerp select push pop peek poke get put clr l s ls ss lr rmap lb lbn lbs \
        lbns sb sbn sbs j jr jal beq bapzal brnan snanz sz s bdns sdse bdnvl alias define sleep yield rand x: : é";
    const WORDS: &str = "r0 r1 r17 rr0 rrr1 r sp ra d0 d1 d2 d5 db dr0 drr1 d db:0 d0: : x x x y y 0 1 2 -1 53 64 511 1e308 -1e308 \
        nan pinf ninf $ $FFFFFFFFFFFFFFFF %1 % . On Say Channel0 Occupied Maximum LogicType. Color.Red HASH(\"Bin\") \
        HASH(\") STR(\"é\") \" # \u{a0} é -1252983604";
    let [mnemonics, words] = [MNEMONICS, WORDS].map(|list| Vec::from_iter(list.split(' ')));
    let mut lines_run = 0;
    for seed in 0..300 {
        let mut rng = Rng::new(seed, Id::root(0), "", Tick(0));
        let mut source = String::from("alias x r2\n");
        for _ in 0..150 {
            let operands = Vec::from_iter((0..rng.below(6)).map(|_| *rng.pick(&words)));
            let longer = format!("{source}{} {}\n", rng.pick(&mnemonics), operands.join(" "));
            match Program::compile(&longer) {
                Ok(_) => source = longer,
                Err(error) => {
                    assert!((1..=longer.lines().count()).contains(&error.line), "{longer}")
                }
            }
        }
        let mut rig = Rig::with_chip("");
        rig.network.load_program("chip", Program::compile(&source).unwrap()).unwrap();
        let saved = rig.step(&[]).step(&[]).save();
        lines_run += rig.restore(&saved).step(&[]).network.next_line(0).min(20);
        assert_eq!(rig.network.fault(), None, "{source}");
    }
    assert!(lines_run > 900, "{lines_run}");
}
