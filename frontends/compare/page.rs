//! The comparison as one web page that needs nothing else.

use super::Comparison;

/// The page for `loops`. Text from the IR is only ever data, which the page's script shows as text.
pub fn page(llvm_version: &str, loops: &[Comparison]) -> String {
    #[derive(serde::Serialize)]
    struct Data<'d> {
        llvm: &'d str,
        loops: &'d [Comparison],
    }
    // Without a `<`, nothing in the data can end the element that holds it.
    let data = serde_json::to_string(&Data { llvm: llvm_version, loops }).unwrap_or_default().replace('<', "\\u003c");
    format!(include_str!("page.html"), style = include_str!("page.css"), script = include_str!("page.js"), data = data)
}
