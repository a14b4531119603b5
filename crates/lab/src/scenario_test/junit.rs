//! Results as JUnit XML: a suite for each file and seed, and a case for each expectation.
//!
//! Each suite has all that Ant's schema requires. The root also has the totals, which other readers expect.

use std::time::{Duration, SystemTime};

use super::ScenarioTest;

/// Writes the report. `refused` lists the files that could not be run, each with the reason.
pub fn junit(tests: &[ScenarioTest], refused: &[(String, String)]) -> String {
    let mut suites = Vec::from_iter(tests.iter().map(Suite::of_test));
    suites.extend(refused.iter().map(|(file, why)| Suite::of_refusal(file, why)));
    let totals = totals(&suites);
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites name=\"orrery test\" {totals}>\n");
    for (id, suite) in suites.iter().enumerate() {
        xml += &suite.to_xml(id);
    }
    xml + "</testsuites>\n"
}

struct Suite<'a> {
    name: String,
    file: &'a str,
    began_at: SystemTime,
    took: Duration,
    cases: Vec<Case<'a>>,
}

struct Case<'a> {
    name: &'a str,
    fault: Option<CaseFault>,
}

/// Why a case did not pass.
struct CaseFault {
    /// The element's name: `failure` for an expectation, and `error` for anything else.
    tag: &'static str,
    text: String,
}

impl<'a> Suite<'a> {
    fn of_test(test: &'a ScenarioTest) -> Suite<'a> {
        let mut cases = Vec::new();
        for result in &test.answers {
            let fault = result.failure.as_ref().map(|failure| CaseFault {
                tag: "failure",
                text: format!("{}\n{}", result.place, failure.describe()),
            });
            cases.push(Case { name: &result.name, fault });
        }
        cases.extend(test.trouble.iter().map(|why| Case::error("the run", why)));
        let name = format!("{}, seed {}", test.file, test.seed);
        Suite { name, file: &test.file, began_at: test.began_at, took: test.took, cases }
    }

    fn of_refusal(file: &'a str, why: &str) -> Suite<'a> {
        let cases = vec![Case::error("the file", why)];
        Suite { name: file.into(), file, began_at: SystemTime::now(), took: Duration::ZERO, cases }
    }

    fn to_xml(&self, id: usize) -> String {
        let name = escaped(&self.name);
        let file = escaped(self.file);
        let timestamp = timestamp(self.began_at);
        let totals = totals(std::slice::from_ref(self));
        let mut xml = format!(
            "  <testsuite name=\"{name}\" package=\"{file}\" id=\"{id}\" hostname=\"localhost\" \
             timestamp=\"{timestamp}\" {totals}>\n    <properties/>\n"
        );
        // One run checks all the cases. They share its time, since many readers add up the cases' times.
        let seconds_each = self.took.as_secs_f64() / self.cases.len() as f64;
        for case in &self.cases {
            xml += &case.to_xml(&name, seconds_each);
        }
        xml + "    <system-out/>\n    <system-err/>\n  </testsuite>\n"
    }
}

impl<'a> Case<'a> {
    fn error(name: &'a str, why: &str) -> Case<'a> {
        Case { name, fault: Some(CaseFault { tag: "error", text: why.into() }) }
    }

    fn to_xml(&self, escaped_suite: &str, seconds: f64) -> String {
        let name = escaped(self.name);
        let start = format!(
            "    <testcase classname=\"{escaped_suite}\" name=\"{name}\" time=\"{seconds:.3}\""
        );
        let Some(CaseFault { tag, text }) = &self.fault else { return start + "/>\n" };
        let text = escaped(text);
        format!("{start}><{tag} type=\"{tag}\" message=\"{text}\">{text}</{tag}></testcase>\n")
    }
}

fn totals(suites: &[Suite<'_>]) -> String {
    let cases = || suites.iter().flat_map(|suite| &suite.cases);
    let count = |tag| cases().flat_map(|case| &case.fault).filter(|it| it.tag == tag).count();
    let tests = cases().count();
    let failures = count("failure");
    let errors = count("error");
    let seconds = suites.iter().map(|suite| suite.took).sum::<Duration>().as_secs_f64();
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"")
}

/// Writes a time in UTC, without saying so, since the schema allows no time zone.
fn timestamp(at: SystemTime) -> String {
    let utc = time::OffsetDateTime::from(at);
    let (hour, minute, second) = utc.to_hms();
    format!("{}T{hour:02}:{minute:02}:{second:02}", utc.date())
}

/// Escapes text for XML, and replaces the control characters that XML cannot hold at all.
fn escaped(text: &str) -> String {
    String::from_iter(text.chars().map(|letter| match letter {
        '<' | '>' | '&' | '"' | '\n' | '\t' => format!("&#{};", u32::from(letter)),
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}'.into(),
        _ => letter.into(),
    }))
}
