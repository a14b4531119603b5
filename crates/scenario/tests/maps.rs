//! Tests the importer on maps as people write them.

use orrery_scenario::{Map, Override, load_map};

const SYSTEMS: &str = "id,name,x,y\n1,Sol,0,0\n2,Vega,1.5,0\n3,Orión,1.5,2\n";
const GATES: &str = "from,to\n1,2\n2,3\n";
const LINE: &str = "Sol>Vega Vega>Sol Vega>Orión Orión>Vega";

fn import(files: &[(&str, &[u8])], hints: &[(&str, &str)]) -> Result<Map, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let set = |(key, value): &(&str, &str)| Override {
        option: "--set".into(),
        key: format!("map.{key}"),
        value: value.to_string(),
    };
    let prefix = format!("{}/", folder.path().display());
    load_map(folder.path(), &hints.iter().map(set).collect::<Vec<_>>())
        .map_err(|error| error.to_string().replace(&prefix, ""))
}

fn tables(systems: &str, gates: &str) -> Result<Map, String> {
    import(&[("systems.csv", systems.as_bytes()), ("gates.csv", gates.as_bytes())], &[])
}

fn jumps(map: Result<Map, String>) -> String {
    let atlas = map.unwrap().atlas;
    let from = |system: &orrery_model::System| -> Vec<String> {
        system
            .exits
            .iter()
            .map(|&to| format!("{}>{}", system.name, atlas.system(to).name))
            .collect()
    };
    atlas.systems().iter().flat_map(from).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_spelling_of_a_table_gives_the_same_systems() {
    let reference = tables(SYSTEMS, GATES).unwrap().atlas;
    assert_eq!(reference.systems()[2].position, orrery_model::Vec2::new(1.5, 2.0));
    let utf16 = format!("\u{feff}{}", SYSTEMS.replace(',', "\t"));
    let spellings: [&[u8]; 8] = [
        "```\nid,name,x,y\n1,Sol,0,0\n2,Vega,1.5,0\n3,Orio\u{301}n,1.5,2\nTotal,,3,2\n```"
            .as_bytes(),
        b"sep=;\r\n#;Name;X;Y\r\n1;Sol;0;0\r\n2;Vega;1,5;0\r\n3;Ori\xf3n;1,5;2\r\n",
        &utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        "My map,,,\n,,,\nStar ID,star_name,pos x,pos y\n1,Sol,0,0\n\n2,Vega,1.5,0\n3,Orión,1.5,2"
            .as_bytes(),
        "name, y, x, id\nOrión, 2, 1.5, 3.0\nSol, 0, 0, 1.0\nVega, 0, 1.5, 2.0\n".as_bytes(),
        "# export\nid,name,x,y\r1,\"Sol\",0,0\r2,Vega,\"1,5\",0\r3,Orión,\"1,5\",2\r".as_bytes(),
        "id,name,x,y,z\n1,Sol,0,7,0\n2,Vega,1.5,7.1,0\n3,Orión,1.5,7,2\n".as_bytes(),
        &format!("{SYSTEMS}{SYSTEMS}").into_bytes(),
    ];
    for systems in spellings {
        let map = import(&[("Stars.CSV", systems), ("links.txt", GATES.as_bytes())], &[]);
        assert_eq!(map.unwrap().atlas.systems(), reference.systems());
    }
}

#[test]
fn a_gates_ends_are_found_by_name_or_by_value() {
    for gates in [
        "toRegionID,fromSolarSystemID,toSolarSystemID\n1,1,2\n1,2,1\n1,2,3\n",
        "Source;Target\nsol;VEGA\nVega;Orión\n",
        "id,hither,note,yon\n1,1,old,2\n2,2,new,3\n",
        "1,2\n2,3\n",
        "Sol,Vega\nVega,Orión\nVega,Vega\n",
    ] {
        assert_eq!(jumps(tables(SYSTEMS, gates)), LINE, "{gates}");
    }
}

#[test]
fn a_column_makes_gates_one_way() {
    for gates in ["from,to,one_way\n1,2,TRUE\n2,3,\n", "a,b,Bidirectional\n1,2,no\n2,3,yes\n"] {
        assert_eq!(jumps(tables(SYSTEMS, gates)), "Sol>Vega Vega>Orión Orión>Vega");
    }
}

#[test]
fn tables_with_odd_names_are_tried_both_ways_and_hints_settle_the_rest() {
    let files = [("a.csv", GATES.as_bytes()), ("b.csv", SYSTEMS.as_bytes())];
    assert_eq!(jumps(import(&files, &[])), LINE);
    let files: [(_, &[u8]); 3] =
        [("a.csv", b"p,q,r\n1,2,3\n"), ("b.csv", b"Nr,Wer\n1,A\n2,B\n3,C\n"), ("c.csv", b"")];
    let hints = [
        ("systems", "b.csv"),
        ("gates", "a.csv"),
        ("id", "Nr"),
        ("name", "wer"),
        ("from", "p"),
        ("to", "r"),
    ];
    for (given, asked_for) in [(0, "map.systems"), (2, "map.id"), (4, "map.from")] {
        assert!(import(&files, &hints[..given]).err().unwrap().contains(asked_for));
    }
    assert_eq!(jumps(import(&files, &hints)), "A>C C>A");
}

#[test]
fn systems_without_coordinates_are_laid_out_apart() {
    let map = tables("name\nP\nQ\nR\nS\nT\nU\n", "from,to\nP,Q\nP,R\nR,S\nT,U\n").unwrap();
    let places: Vec<_> = map.atlas.systems().iter().map(|system| system.position).collect();
    for (index, &place) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|&other| (other - place).length() > 0.5));
    }
    assert_eq!(map.atlas.cluster_sizes(), [4, 2]);
    assert!(map.warnings[0].starts_with("2 of 6 systems are cut off"));
}

#[test]
fn faults_are_named_by_file_and_line() {
    let with = |extra: &str| format!("{SYSTEMS}{extra}");
    for (systems, gates, expected) in [
        (with(""), "from,to\n1,2\n\n\n2,9\n", "gates.csv:5: bad gate: unknown system `9`\nfix:"),
        (
            with(""),
            "p,q\nSol,Vega\nVega,Sol\nSol,Veha\n",
            "gates.csv:4: bad gate: unknown system `Veha`\nfix: did you mean `Vega`?",
        ),
        (with(""), "from,to\n1\n", "gates.csv:2: the gate has no `to`"),
        (with(""), "from,to,oneway\n1,2,maybe\n", "gates.csv:2: `oneway` is `maybe`"),
        (with(""), "", "gates.csv: the file is empty"),
        (with("2,Rigel,5,5\n"), GATES, "systems.csv:5: system `2` is also on line 3"),
        (with("4,Rigel,far,5\n"), GATES, "systems.csv:5: `x` is `far`"),
        (with("4,Rigel,inf,5\n"), GATES, "systems.csv:5: `x` is `inf`"),
        (with("4,\"Rigel,5,5\n5,Spica,6,6\n"), GATES, "systems.csv:5: a quote is never closed"),
        ("id,name\n".into(), GATES, "systems.csv:1: there are 0 systems"),
    ] {
        let error = tables(&systems, gates).err().unwrap();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_table_past_a_limit_is_refused_at_its_line() {
    let long_name = format!("{SYSTEMS}4,{},5,5\n", "x".repeat(65));
    let many_lines = format!("from,to\n{}", "1,2\n".repeat(10_000_000));
    let long_row = format!("{GATES}1,2{}\n", ",".repeat(3 << 20));
    let open_quote = format!("{GATES}\"{}", "é,2\n".repeat(1 << 20));
    let wide = format!("from,to{}\n1,2\n", ",".repeat(20_000));
    for (systems, gates, expected) in [
        (&*long_name, GATES, "systems.csv:5: the name `xxx"),
        (SYSTEMS, &many_lines, "gates.csv:10000001: the table has more than 10000000 lines"),
        (SYSTEMS, &long_row, "gates.csv:4: the row is longer than 1 MiB"),
        (SYSTEMS, &open_quote, "gates.csv:4: the row is longer than 1 MiB\nfix: close any open"),
        (SYSTEMS, &wide, "gates.csv:1: the table has 20002 columns"),
    ] {
        let error = tables(systems, gates).err().unwrap();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_system_may_have_thousands_of_gates_and_many_faulty_rows_give_one_warning() {
    let systems = String::from_iter((0..=5000).map(|id| format!("{id}\n")));
    let gates = String::from_iter((1..=5000).map(|id| format!("0,{id}\n{id},{id}\n")));
    let map = tables(&format!("id\n{systems}"), &format!("from,to\n{gates}")).unwrap();
    assert_eq!(map.atlas.systems()[0].exits.len(), 5000);
    let [warning] = &map.warnings[..] else { panic!("{:?}", map.warnings) };
    assert!(warning.contains("gates.csv:3 and 4999 more: a gate from a system to itself"));
}

/// Returns the warnings about two tables, with the files named without their folder.
fn warnings(systems: &str, gates: &str, hints: &[(&str, &str)]) -> Vec<String> {
    let files = [("systems.csv", systems.as_bytes()), ("gates.csv", gates.as_bytes())];
    let warnings = import(&files, hints).unwrap().warnings;
    warnings.iter().map(|it| it.rsplit('/').next().unwrap().to_owned()).collect()
}

#[test]
fn what_is_not_read_or_may_be_misread_is_named() {
    let rows = |header: &str, sol: &str| format!("{header}\n1,Sol{sol}\n2,Vega\n3,Rigel\n");
    for (systems, gates, expected) in [
        (
            rows("id,name,ruler,empty", ",Azure"),
            GATES,
            "systems.csv:1: these columns are not read: `ruler`;",
        ),
        (
            rows("id,name,Name", ",Sun"),
            GATES,
            "systems.csv:1: these columns are not read: the second `Name`;",
        ),
        (rows("id,name,", ",Sun"), GATES, "systems.csv:1: these columns are not read: column 3;"),
        (rows("id,name,x", ",4"), GATES, "systems.csv:1: these columns are not read: `x`;"),
        (rows("id,name,x,y", ",1,5,2,5"), GATES, "systems.csv:2: cells past the last column"),
        (rows("id,name,x,y", ",1,"), GATES, "systems.csv:2: one coordinate is blank"),
        ("id,name\n1,Sol\n2,\n3,\n".into(), GATES, "systems.csv:3 and 1 more: the name is blank"),
        (
            "id;x;y\n1;800;0\n2;2.000;1\n3;5;2\n".into(),
            GATES,
            "systems.csv:3: `2.000` is read as 2;",
        ),
        (
            "id,x,y\n1,\"2,000\",0\n2,1,1\n3,5,2\n".into(),
            GATES,
            "systems.csv:2: `2,000` is read as 2;",
        ),
        (
            SYSTEMS.into(),
            "from,to,fee\n1,2,5\n2,3,0\n",
            "gates.csv:1: these columns are not read: `fee`;",
        ),
        (SYSTEMS.into(), "1,2,slow\n2,3,\n", "gates.csv:1: these columns are not read: column 3;"),
        (SYSTEMS.into(), "from,to,two_way\n1,2,x\n2,3,\n", "gates.csv:3: a blank direction"),
        (
            SYSTEMS.into(),
            "from,to,one_way\n1,2,yes\n2,1,\n2,3,\n",
            "gates.csv:2: another row makes",
        ),
    ] {
        let warnings = warnings(&systems, gates, &[]);
        assert!(
            warnings.len() == 1 && warnings[0].starts_with(expected),
            "{expected}: {warnings:?}"
        );
    }
}

#[test]
fn a_table_that_is_read_whole_or_whose_other_columns_are_listed_has_no_warning() {
    let none: [&str; 0] = [];
    assert_eq!(warnings(SYSTEMS, GATES, &[]), none);
    assert_eq!(warnings("id,x,y,z\n1,1.125,0,0\n2,1,1,0\n3,5,2,0\n", GATES, &[]), none);
    let gates = "from,to,Gate Fee,\n1,2,5,old\n2,3,0,\n";
    assert_eq!(warnings(SYSTEMS, gates, &[("ignore", "['gate_fee', '4']")]), none);
}
