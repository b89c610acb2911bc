//! Valid IR, however it is laid out.

use backedge::llvm::Module;
use backedge::llvm::lexer::Token;

use crate::{EVERYTHING, listing, read};

#[test]
fn every_construct_decodes() {
    insta::assert_snapshot!(listing(EVERYTHING).unwrap());
}

/// The tokens of `text`, with `gap` wherever it has blanks between two.
fn respaced(text: &str, gap: &str) -> String {
    let module = Module::parse(text.as_bytes()).unwrap();
    let (mut lexer, mut out) = (module.lexer(0..text.len()), String::new());
    while !lexer.is(Token::End) {
        out.push_str(if lexer.start > lexer.previous_end { gap } else { "" });
        out.push_str(str::from_utf8(lexer.take()).unwrap());
    }
    out
}

#[test]
fn layout_changes_nothing() {
    for text in [EVERYTHING.to_owned()].into_iter().chain((0..50).map(backedge::generate::module)) {
        let expected = listing(&text).unwrap();
        let mut latin1 = b"; caf\xe9\n".to_vec();
        latin1.extend(text.replace('\n', " ; \u{1}\n").bytes().map(|byte| if byte == 1 { 0xff } else { byte }));
        let variants = [
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("a byte-order mark", format!("\u{feff}{text}").into_bytes()),
            ("no last newline", text.trim_end().into()),
            ("Latin-1 comments", latin1),
            ("tabs", respaced(&text, "\t").into_bytes()),
            ("one line", respaced(&text, " ").into_bytes()),
        ];
        for (change, variant) in variants {
            assert_eq!(listing(variant).as_ref(), Ok(&expected), "with {change}:\n{text}");
        }
    }
}

#[test]
fn typed_pointers_read_as_opaque_ones() {
    let typed = "%node = type { %node*, void (%node)*, [2 x %node]*, i32 }
        define i32 @f(%node* %p, i8 addrspace(1)* %q) {
          %field = getelementptr %node, %node* %p, i64 0, i32 3
          %x = load i32, i32* %field
          ret i32 %x
        }";
    let opaque = "%node = type { ptr, ptr, ptr, i32 }
        define i32 @f(ptr %p, ptr addrspace(1) %q) {
          %field = getelementptr %node, ptr %p, i64 0, i32 3
          %x = load i32, ptr %field
          ret i32 %x
        }";
    assert_eq!(listing(typed), listing(opaque));
    assert!(listing(typed).unwrap().contains("[%p, 0, 24]"));
}

#[test]
fn what_is_unknown_is_opaque() {
    let text = "declare void @g(i32 shiny(3)) sparkling nounwind
        define i32 @f(i32 %x, ptr %p) glowing {
          %a = frobnicate i32 %x, 1
          %b = add wobbly i32 %a, 1
          quux ptr %p
          call void @g(i32 shiny(3) %b)
          teleport label %next
        next:
          ret i32 %b
        }";
    let listing = listing(text).unwrap();
    for line in ["%a: Int(32) = Opaque [%x]", "%b: Int(32) = Opaque [%a, 1]", "-: Void = Opaque [%p]", "%0 -> [%next]"]
    {
        assert!(listing.contains(line), "{line} is not in\n{listing}");
    }
    assert!(listing.contains("WRITES_OTHER | DIVERGES | SYNCHRONISES)) [%b]"), "{listing}");
}

#[test]
fn names_print_as_llvm_prints_them() {
    let text =
        b"define void @\"\\66\"(i8 %\"plain\", i8 %\"7\", i8 %a$b, i8 %\"\\22\\\\\", i8 %\"caf\xe9\", i8) { ret void }";
    read(text, |function, _, _| {
        let names: Vec<_> = function.arguments().map(|argument| function.value_name(argument)).collect();
        assert_eq!(names, ["%plain", "%\"7\"", "%\"a$b\"", "%\"\\22\\\\\"", "%\"caf\\E9\"", "%0"]);
        assert_eq!(function.name, "@f");
    })
    .unwrap();
}

#[test]
fn spans_cover_instructions_and_operands() {
    let text = "define i8 @f(i8 %x) {\n  %y = add i8 %x,\n 3, !note !{} ; comment\n  ret i8 %y\n}";
    read(text.as_bytes(), |function, _, body| {
        let sum = body.value_named("%y").unwrap();
        assert_eq!(&text[body.span(sum).unwrap()], "%y = add i8 %x,\n 3, !note !{}");
        let operands = body.operand_spans(function, sum).unwrap();
        let operands: Vec<_> = operands.into_iter().map(|operand| (&text[operand.ty], &text[operand.value])).collect();
        assert_eq!(operands, [("i8", "%x"), ("i8", "3")]);
    })
    .unwrap();
}

#[test]
fn only_a_function_whose_branches_all_lead_down_is_skipped() {
    let may_loop =
        |body: &str| Module::parse(format!("define void @f() {{\n{body}\n}}").as_bytes()).unwrap().may_loop(0);
    assert!(!may_loop("br label %a\na: br label %b ; label %a\nb: ret void"));
    assert!(may_loop("br label %a\na: br label %a"));
    assert!(may_loop("br label %1\nbr label %1"));
    assert!(may_loop("br label %\"a\"\na: br label %\"a\""));
    assert!(may_loop("br label %a\n\"a\": br label %a"));
    assert!(may_loop("br label %a\na: br label\t%a"));
}

#[test]
fn a_copy_with_names_has_no_numbers_and_the_same_meaning() {
    let module = Module::parse(EVERYTHING.as_bytes()).unwrap();
    let prefix = module.unused_prefix();
    let named = listing(module.with_names(&prefix, |_| true)).unwrap();
    assert!(named.contains(&format!("%{prefix}2")) && !named.contains("%2"));
    assert_eq!(named.replace(&prefix, ""), listing(EVERYTHING).unwrap());
}
