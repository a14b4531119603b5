//! The HTML pages that report on a run, a sweep, a match and a tournament.
//!
//! # Invariant
//!
//! A page is one file that needs nothing else, and users' text in its data stays text.
//!
//! The end-to-end tests in `reports` guard this.

const FRAME: &str = include_str!("../page/frame.html");
const STYLE: &str = include_str!("../page/style.css");
const SHARED: [&str; 2] = [include_str!("../page/elements.js"), include_str!("../page/tables.js")];

/// The kinds of report.
#[derive(Clone, Copy)]
pub enum Page {
    Run,
    Sweep,
    Match,
    Tournament,
}

impl Page {
    /// Lists the scripts that draw this page, besides those that all pages share.
    fn scripts(self) -> &'static [&'static str] {
        match self {
            Page::Run => &[
                include_str!("../page/charts.js"),
                include_str!("../page/cells.js"),
                include_str!("../page/map.js"),
                include_str!("../page/run.js"),
            ],
            Page::Sweep => &[include_str!("../page/sweep.js")],
            Page::Match => &[include_str!("../page/film.js")],
            Page::Tournament => &[include_str!("../page/tournament.js")],
        }
    }
}

/// Puts a page's style, its scripts and its data into one HTML file.
pub fn render(page: Page, data: &impl serde::Serialize) -> String {
    // The scripts are modules. They are joined into one, which is why their names must not clash.
    let without_imports = |script: &&str| {
        let statements = script.split_inclusive(";\n");
        String::from_iter(
            statements.filter(|it| !it.lines().any(|line| line.starts_with("import "))),
        )
    };
    let script = String::from_iter(SHARED.iter().chain(page.scripts()).map(without_imports));
    // With `<` escaped, no name can end the element that holds the data.
    let data = serde_json::to_string(data).expect("a report is JSON").replace('<', "\\u003c");
    FRAME.replace("{style}", STYLE).replace("{script}", &script).replace("{data}", &data)
}
