//! Results as JUnit XML: a suite for each file and seed, and a case for each expectation.

use super::Exam;

/// `refused` are the files that could not be run, each with the reason.
pub fn junit(exams: &[Exam], refused: &[(String, String)]) -> String {
    let mut suites = Vec::from_iter(exams.iter().map(|exam| {
        let answers = exam.answers.iter().map(|it| Case {
            name: &it.name,
            fault: it
                .failure
                .as_ref()
                .map(|failure| ("failure", format!("{}\n{}", it.place, failure.describe()))),
        });
        let trouble = exam
            .trouble
            .iter()
            .map(|why| Case { name: "the run", fault: Some(("error", why.clone())) });
        (format!("{}, seed {}", exam.file, exam.seed), Vec::from_iter(answers.chain(trouble)))
    }));
    suites.extend(refused.iter().map(|(file, why)| {
        (file.clone(), vec![Case { name: "the file", fault: Some(("error", why.clone())) }])
    }));
    let all = counts(suites.iter().flat_map(|it| &it.1));
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"orrery test\" {all}>\n"
    );
    for (suite, cases) in &suites {
        let suite = escaped(suite);
        xml += &format!("  <testsuite name=\"{suite}\" {}>\n", counts(cases.iter()));
        for Case { name, fault } in cases {
            xml += &format!("    <testcase classname=\"{suite}\" name=\"{}\"", escaped(name));
            xml += &match fault.as_ref().map(|(tag, text)| (tag, escaped(text))) {
                Some((tag, text)) => {
                    format!("><{tag} message=\"{text}\">{text}</{tag}></testcase>\n")
                }
                None => "/>\n".into(),
            };
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

struct Case<'a> {
    name: &'a str,
    /// The element's tag, and its text.
    fault: Option<(&'static str, String)>,
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case<'a>> + Clone) -> String {
    let count =
        |tag| cases.clone().filter(|it| it.fault.as_ref().is_some_and(|it| it.0 == tag)).count();
    format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\"",
        cases.clone().count(),
        count("failure"),
        count("error")
    )
}

/// XML cannot hold most control characters at all.
fn escaped(text: &str) -> String {
    String::from_iter(text.chars().map(|letter| match letter {
        '<' | '>' | '&' | '"' | '\n' | '\t' => format!("&#{};", u32::from(letter)),
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}'.into(),
        _ => letter.into(),
    }))
}
