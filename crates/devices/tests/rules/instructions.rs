//! Each IC10 instruction, against what the community's documentation of the language says of it.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, PI};

use crate::rig::Rig;

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;

/// In each program, `;` stands for a new line. The number is `r0` after one tick.
fn assert_results(cases: &[(&str, f64)]) {
    for &(program, wanted) in cases {
        let mut rig = Rig::with_chip(&program.replace(';', "\n"));
        let found: f64 = rig.step(&[]).read("chip.registers.r0").parse().unwrap();
        let is_right = found == wanted
            || (found - wanted).abs() < 1e-15
            || (found.is_nan() && wanted.is_nan());
        assert!(is_right && rig.read("chip.Error") == "0", "{program}: {found}, {}", rig.signals());
    }
}

#[test]
fn arithmetic() {
    assert_results(&[
        ("move r0 42", 42.0),
        ("abs r0 -10", 10.0),
        ("add r0 10 20", 30.0),
        ("sub r0 10 20", -10.0),
        ("mul r0 -3 2.5", -7.5),
        ("div r0 1 4", 0.25),
        ("div r0 1 0", INFINITY),
        ("mod r0 22 20", 2.0),
        ("mod r0 -7 3", 2.0),
        ("ceil r0 10.3", 11.0),
        ("floor r0 -10.3", -11.0),
        ("trunc r0 -10.9", -10.0),
        ("round r0 2.6", 3.0),
        ("round r0 2.5", 2.0),
        ("sqrt r0 81", 9.0),
        ("sqrt r0 -1", NAN),
        ("pow r0 2 10", 1024.0),
        ("exp r0 1", E),
        ("log r0 2.718281828459045", 1.0),
        ("max r0 2 3", 3.0),
        ("min r0 2 3", 2.0),
        ("max r0 nan 3", NAN),
        ("min r0 3 nan", NAN),
        ("lerp r0 10 20 0.25", 12.5),
        ("lerp r0 10 20 7", 20.0),
        ("div r1 pi 2; sin r0 r1", 1.0),
        ("cos r0 pi", -1.0),
        ("div r1 pi 4; tan r0 r1", 1.0),
        ("asin r0 1", FRAC_PI_2),
        ("acos r0 -1", PI),
        ("atan r0 1", FRAC_PI_4),
        ("atan2 r0 1 0", FRAC_PI_2),
        ("select r0 0 10 200", 200.0),
        ("select r0 5 10 100", 10.0),
        (
            "rand r1; rand r2; sne r0 r1 r2; slt r3 r1 1; sgez r4 r1; and r0 r0 r3; and r0 r0 r4",
            1.0,
        ),
    ]);
}

#[test]
fn bits() {
    assert_results(&[
        ("and r0 3 6", 2.0),
        ("or r0 3 6", 7.0),
        ("xor r0 3 6", 5.0),
        ("nor r0 3 6", -8.0),
        ("not r0 0", -1.0),
        ("not r0 1", -2.0),
        ("sll r0 3 4", 48.0),
        ("sla r0 -3 4", -48.0),
        ("sra r0 -16 2", -4.0),
        ("srl r0 16 2", 4.0),
        ("srl r0 -1 50", 15.0),
        ("ext r0 $DEADBEEF 8 16", 0xADBE.into()),
        ("move r0 $DE0000EF; ins r0 $ADBE 8 16", 0xDEAD_BEEF_u32.into()),
    ]);
}

#[test]
fn names_numbers_and_indirection() {
    assert_results(&[
        ("move r0 $E1B2", 57_778.0),
        ("move r0 %0110_1000", 104.0),
        ("move r0 -1.5e2 # a comment", -150.0),
        ("move r0 HASH(\"StructureWallLight\")", -1_860_064_656.0),
        ("move r0 HASH(\"StructureGasSensor\")", -1_252_983_604.0),
        ("move r0 STR(\"AB\")", 0x4142.into()),
        ("mul r0 180 deg2rad", PI),
        ("mul r0 tau rad2deg", 360.0),
        ("move r0 ninf", -INFINITY),
        ("sgtz r0 epsilon", 1.0),
        ("move r0 LogicType.PrefabHash", 84.0),
        ("move r0 LogicType.Channel0", 165.0),
        ("move r0 LogicType.NameHash", 268.0),
        ("move r0 Color.Red", 4.0),
        ("define pi 3.14159; move r0 pi; mul r0 r0 1e5; round r0 r0", 314_159.0),
        ("alias warmth r0; alias sensor d0; l warmth sensor Temperature", 300.0),
        ("alias x r1; move x 5; alias x r0; add x r1 1", 6.0),
        ("move r1 1; alias it dr1; move r1 0; get r0 it 1", 5.0),
        ("move r1 2; move r2 0; move rrr1 4", 4.0),
        ("move r2 0; l r0 dr2 Temperature", 300.0),
        ("move r1 LogicType.Temperature; l r0 d0 r1", 300.0),
        ("; here:; move r0 here", 1.0),
    ]);
}

#[test]
fn the_stack() {
    assert_results(&[
        ("push 7; push 8; move r0 sp", 2.0),
        ("push 7; push 8; pop r1; pop r0; add r0 r0 sp", 7.0),
        ("push 7; peek r0; add r0 r0 sp", 8.0),
        ("poke 511 9; move sp 512; peek r0", 9.0),
        ("push 3; get r0 db 0", 3.0),
        ("put d1 0 6; get r0 d1 0", 6.0),
        ("l r1 d1 ReferenceId; putd r1 1 8; getd r0 r1 1", 8.0),
        ("clr d1; get r0 d1 1", 0.0),
        ("l r1 d1 ReferenceId; clrd r1; get r0 d1 0", 0.0),
    ]);
}

#[test]
fn devices_slots_and_batches() {
    assert_results(&[
        ("s d0 On 1; l r0 d0 On", 1.0),
        ("s db Setting 137; l r0 db Setting", 137.0),
        ("l r1 d0 ReferenceId; sd r1 Temperature 5; ld r0 r1 Temperature", 5.0),
        ("l r0 d0 PrefabHash", -1_252_983_604.0),
        ("; ; l r0 db LineNumber", 2.0),
        ("ls r0 d1 0 Quantity", 7.0),
        ("ls r0 d1 1 Occupied", 1.0),
        ("ls r0 d1 2 Occupied", 0.0),
        ("ls r1 d1 0 OccupantHash; seq r0 r1 HASH(\"ore\")", 1.0),
        ("ss d1 1 Open 1; ls r0 d1 1 Open", 1.0),
        ("sbs HASH(\"Bin\") 1 Open 3; ls r0 d1 1 Open", 3.0),
        ("lr r0 d1 Contents HASH(\"ore\")", 14.0),
        ("lr r0 d1 Required HASH(\"ore\")", 0.0),
        ("rmap r1 d1 HASH(\"ore\"); seq r0 r1 HASH(\"ore\")", 1.0),
        ("lb r0 -1252983604 Temperature Average", 200.0),
        ("lb r0 -1252983604 Temperature Sum", 400.0),
        ("lb r0 -1252983604 Temperature Minimum", 100.0),
        ("lb r0 -1252983604 Temperature Maximum", 300.0),
        ("lb r0 1 On 0", NAN),
        ("move r0 5; lb r0 1 On 1", 0.0),
        ("lb r0 1 On 2", INFINITY),
        ("lb r0 1 On 3", -INFINITY),
        ("lbn r0 -1252983604 HASH(\"Sensor #1\") Temperature Sum", 300.0),
        ("lbs r0 HASH(\"Bin\") 0 Quantity Sum", 7.0),
        ("lbns r0 HASH(\"Bin\") HASH(\"bin\") 1 Quantity Maximum", 7.0),
        ("sb -1252983604 On 1; lb r0 -1252983604 On Sum", 2.0),
        ("sbn -1252983604 HASH(\"cold\") On 1; lb r0 -1252983604 On Sum", 1.0),
        ("l r0 d0:0 Channel0", NAN),
        ("s db:1 Channel7 3; l r0 d0:0 LogicType.Channel7", 3.0),
    ]);
}

#[test]
fn jumps() {
    assert_results(&[
        ("j 2; move r0 5; add r0 r0 1", 1.0),
        ("j end; move r0 5; end:; add r0 r0 1", 1.0),
        ("; jr 2; move r0 5; add r0 r0 1", 1.0),
        ("move r0 1000; jal half; add r0 r0 ra; yield; half:; div r0 r0 2; j ra", 502.0),
    ]);
}

#[test]
fn each_condition_sets_branches_and_calls() {
    // Each has operands for which it holds, and then some for which it does not.
    let conditions = [
        ("eq", "2 2", "2 3"),
        ("ne", "2 3", "2 2"),
        ("lt", "2 3", "3 3"),
        ("le", "3 3", "4 3"),
        ("gt", "4 3", "3 3"),
        ("ge", "3 3", "2 3"),
        ("eqz", "0", "1"),
        ("nez", "-1", "0"),
        ("ltz", "-1", "0"),
        ("lez", "0", "1"),
        ("gtz", "1", "0"),
        ("gez", "0", "-1"),
        ("ap", "100 101 0.01", "100 102 0.01"),
        ("na", "100 102 0.01", "100 101 0.01"),
        ("apz", "1e-45 0.5", "0.1 0.5"),
        ("naz", "0.1 0.5", "1e-45 0.5"),
        ("nan", "nan", "1"),
        ("nanz", "1", "nan"),
        ("dse", "d0", "d3"),
        ("dns", "d3", "db"),
        ("dnvl", "d0 Open", "d0 PrefabHash"),
        ("dnvs", "d0 PrefabHash", "d0 On"),
    ];
    for (name, holding, failing) in conditions {
        for (operands, holds) in [(holding, 1.0), (failing, 0.0)] {
            assert_results(&[
                (&format!("s{name} r0 {operands}"), holds),
                (&format!("; b{name} {operands} 3; yield; add r0 1 ra"), holds),
                (&format!("; br{name} {operands} 2; yield; add r0 1 ra"), holds),
                (&format!("; b{name}al {operands} 3; yield; move r0 ra"), 2.0 * holds),
            ]);
        }
    }
}
