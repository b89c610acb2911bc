//! `--format sarif`: findings for code review, in SARIF 2.1.0.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::record::IRREDUCIBLE;
use super::{Findings, Grade, Summary, text};
use crate::llvm::Location;

/// The id, level and meaning of each kind of result: one for each [`Grade`], then irreducible cycles.
const RULES: [(&str, &str, &str); 4] = [
    ("open-loop", "warning", "A loop has no count and no useful bound."),
    ("bounded-loop", "note", "A loop has a useful bound, but no exact count."),
    ("exact-loop", "note", "A loop has an exact count."),
    (IRREDUCIBLE.0, "warning", "A cycle has several entries, so it is not a loop and has no bound."),
];

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The log up to its first result.
pub(super) fn opening() -> String {
    let rules = RULES.map(|(id, level, text)| {
        json!({ "id": id, "shortDescription": { "text": text }, "defaultConfiguration": { "level": level } })
    });
    let tool = json!({ "driver": { "name": "backedge", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    format!(r#"{{"$schema":"{schema}","version":"2.1.0","runs":[{{"tool":{tool},"results":["#)
}

/// The log after its last result.
pub(super) fn closing(summary: &Summary) -> String {
    format!("\n],\"invocations\":[{}]}}]}}\n", json!({ "executionSuccessful": summary.errors == 0 }))
}

/// The results for one function, each after a comma. Unless grades are chosen, only open loops are findings.
pub(super) fn results(findings: &Findings) -> Vec<u8> {
    let (function, flow) = (findings.subject.function, findings.subject.flow);
    let variables = findings.subject.body.variables(function);
    let is_finding =
        |grade| if findings.options.only.is_empty() { grade == Grade::Open } else { findings.shows(grade) };
    let loops = findings.loops().filter(|&l| is_finding(findings.grade(l))).map(|l| {
        let rule = findings.grade(l) as usize;
        let rows = text::rows(findings, &variables, l).into_iter().map(|(label, row)| match label {
            "" => format!("; {row}"),
            label => format!("\n{label}: {row}"),
        });
        // A loop that was inlined from a library is reviewed at its call.
        let location = findings.place(l).and_then(|place| place.inlined_at).unwrap_or_else(|| findings.location(l));
        result(findings, rule, rows.collect(), &location, findings.id(l))
    });
    let cycles = flow.irreducible().iter().zip(0..).filter(|_| is_finding(Grade::Open)).map(|(&entry, number)| {
        let location = findings.block_location(entry).unwrap_or_else(|| findings.ir_location(entry));
        result(findings, 3, String::new(), &location, findings.cycle_id(number))
    });
    loops.chain(cycles).map(|result| format!(",\n{result}")).collect::<String>().into_bytes()
}

fn result(findings: &Findings, rule: usize, details: String, location: &Location, id: String) -> Value {
    let (name, level, meaning) = RULES[rule];
    let scheme = if Path::new(&location.file).is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(location.file.trim_start_matches("./"), ESCAPED_IN_PATHS));
    // Brackets would make a link.
    let message = format!("{meaning}{details}").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": name,
        "ruleIndex": rule,
        "level": level,
        "message": { "text": message },
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": uri },
                "region": { "startLine": location.line, "startColumn": location.column.max(1) },
            },
            "logicalLocations": [{ "fullyQualifiedName": findings.symbol.shown(), "kind": "function" }],
        }],
        "partialFingerprints": { "loopId/v1": id },
    })
}
