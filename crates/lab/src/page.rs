//! Puts a page's style, scripts and data into one file that needs nothing else.

use serde::Serialize;

const FRAME: &str = include_str!("../page/frame.html");
const STYLE: &str = include_str!("../page/style.css");
const SHARED: [&str; 2] = [include_str!("../page/elements.js"), include_str!("../page/tables.js")];

pub(crate) const RUN: &[&str] = &[
    include_str!("../page/charts.js"),
    include_str!("../page/cells.js"),
    include_str!("../page/map.js"),
    include_str!("../page/run.js"),
];
pub(crate) const FILM: &[&str] = &[include_str!("../page/film.js")];
pub(crate) const TOURNAMENT: &[&str] = &[include_str!("../page/tournament.js")];
pub(crate) const SWEEP: &[&str] = &[include_str!("../page/sweep.js")];

/// The scripts are modules. They are joined into one, which is why their names must not clash.
pub(crate) fn render(scripts: &[&str], data: &impl Serialize) -> String {
    let without_imports = |script: &&str| {
        let statements = script.split_inclusive(";\n");
        String::from_iter(
            statements.filter(|it| !it.lines().any(|line| line.starts_with("import "))),
        )
    };
    let script = String::from_iter(SHARED.iter().chain(scripts).map(without_imports));
    // No name can then end the element that holds it.
    let data = serde_json::to_string(data).expect("a report is JSON").replace('<', "\\u003c");
    FRAME.replace("{style}", STYLE).replace("{script}", &script).replace("{data}", &data)
}
