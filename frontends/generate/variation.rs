//! Small changes to a module, which turn a loop that a rule is about into its near misses.

use fastrand::Rng;

use super::expressions::PREDICATES;

/// Words that may stand in for each other.
const ALIKE: [&[&str]; 10] = [
    &PREDICATES,
    &["add", "sub"],
    &["shl", "mul"],
    &["lshr", "ashr", "udiv", "sdiv"],
    &["urem", "srem"],
    &["and", "or", "xor"],
    &["zext", "sext"],
    &["nuw", "nsw"],
    &["true", "false"],
    &["umin", "umax", "smin", "smax"],
];
const PROMISES: [&str; 14] = [
    "nuw",
    "nsw",
    "nusw",
    "inbounds",
    "exact",
    "disjoint",
    "nneg",
    "samesign",
    "noundef",
    "noalias",
    "mustprogress",
    "willreturn",
    "nounwind",
    "nonnull",
];

/// The words of `text` and what lies between them, in order.
fn pieces(text: &str) -> Vec<String> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#._-".contains(byte) || !byte.is_ascii();
    let runs = text.as_bytes().chunk_by(|left, right| is_in_word(left) == is_in_word(right));
    runs.map(|run| String::from_utf8_lossy(run).into_owned()).collect()
}

/// `text` with its 32-bit and 64-bit integers made so narrow that runs reach their ends.
pub fn narrowed(text: &str, seed: u64) -> String {
    let [half, whole] = [[4, 8], [3, 6], [4, 5], [6, 8]][seed as usize % 4];
    let narrow = |word: &str| match word {
        "i32" => format!("i{half}"),
        "i64" => format!("i{whole}"),
        "2147483647" | "2147483646" => format!("{}", (1 << (half - 1)) - 1 - i32::from(word.ends_with('6'))),
        "-2147483648" => format!("{}", -(1 << (half - 1))),
        _ if word.starts_with("@llvm.") => {
            word.replace(".i32", &format!(".i{half}")).replace(".i64", &format!(".i{whole}"))
        }
        _ => word.into(),
    };
    let line = |line: &str| {
        if line.starts_with('!') {
            line.into()
        } else {
            pieces(line).iter().map(|word| narrow(word)).collect::<String>()
        }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// `text` with one of its blocks cut in two, by a call that may not return, a way out, or a loop that may not end.
fn interrupted(text: &str, dice: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let branches: Vec<_> = (0..lines.len()).filter(|&line| lines[line].trim_start().starts_with("br ")).collect();
    let branch = *dice.choice(branches.iter().filter(|_| !text.contains("@interrupts")).collect::<Vec<_>>())?;
    let label = lines[..branch].iter().rposition(|line| line.ends_with(':'))?;
    let after_phis = label + 1 + lines[label + 1..].iter().take_while(|line| line.contains(" = phi ")).count();
    let (block, cut) = (lines[label].trim_end_matches(':'), if dice.bool() { after_phis } else { branch });
    let chance = "  %roll = call i64 @rolls()\n  %rare = icmp eq i64 %roll, 3";
    let inserted = match dice.u8(..3) {
        0 => "  call void @interrupts()\n  br label %rest\nrest:".into(),
        1 => format!("{chance}\n  br i1 %rare, label %out, label %rest\nout:\n  ret void\nrest:"),
        _ => format!("{chance}\n  br label %stall\nstall:\n  br i1 %rare, label %stall, label %rest\nrest:"),
    };
    lines.insert(cut, &inserted);
    lines.push(
        "declare void @interrupts()\ndeclare i64 @rolls() nounwind willreturn memory(inaccessiblemem: readwrite)\n",
    );
    Some(lines.join("\n").replace(&format!("%{block} ]"), "%rest ]"))
}

/// `text` with a few words changed in its functions, and sometimes with a block interrupted. The result may be invalid.
pub fn varied(text: &str, seed: u64) -> String {
    let mut dice = Rng::with_seed(seed);
    let interrupted = (dice.u8(..4) == 0).then(|| interrupted(text, &mut dice)).flatten();
    let mut words = pieces(interrupted.as_deref().unwrap_or(text));
    let first = words.iter().position(|word| word == "define").unwrap_or(0);
    let end = words.iter().rposition(|word| word.contains("\n}")).unwrap_or(0);
    let mut changes = if interrupted.is_some() { 1 } else { dice.u8(1..=3) };
    for _ in 0..if first < end { 400 } else { 0 } {
        let at = dice.usize(first..end);
        changes -= u8::from(change(&mut dice, &mut words[..end], at));
        if changes == 0 {
            break;
        }
    }
    words.concat()
}

/// Changes the word at `at`, if it is of a kind that can change.
fn change(dice: &mut Rng, words: &mut [String], at: usize) -> bool {
    let word = |offset: isize| words.get(at.wrapping_add_signed(offset)).map_or("", String::as_str);
    let line = words[..at].iter().rposition(|word| word.contains('\n')).map_or(0, |newline| newline + 1)..at;
    let integer_type =
        words[line.clone()].iter().rfind(|word| word.strip_prefix('i').is_some_and(|bits| bits.parse::<u8>().is_ok()));
    let is_operand =
        word(-2) != "align" && word(2) != "x" && integer_type.is_some() && words[line.start].starts_with('%');
    words[at] = match word(0) {
        "label" if word(-4) == "i1" && word(4) == "label" && at + 6 < words.len() && dice.u8(..3) == 0 => {
            words.swap(at + 2, at + 6);
            return true;
        }
        "add" | "sub" | "mul" | "shl" if dice.bool() => format!("{} {}", word(0), ["nuw", "nsw"][dice.usize(..2)]),
        promise if PROMISES.contains(&promise) && dice.u8(..3) != 0 => String::new(),
        "!llvm.loop" | "!tbaa" => "!other".into(),
        "%a" | "%b" | "%c" if is_operand && dice.bool() => dice.i8(-2..5).to_string(),
        number if let Ok(number) = number.parse::<i64>() => {
            let typed_argument = |pair: &&[String]| Some(&pair[0]) == integer_type && pair[2].starts_with('%');
            let header = words.iter().position(|word| word.contains('{')).unwrap_or(0);
            let arguments: Vec<_> = words[..header].windows(3).filter(typed_argument).map(|pair| &pair[2]).collect();
            match dice.u8(..6) {
                _ if !is_operand => return false,
                0 if !arguments.is_empty() => arguments[dice.usize(..arguments.len())].clone(),
                0 | 1 => number.wrapping_neg().to_string(),
                2 | 3 => number.wrapping_add([1, -1][dice.usize(..2)]).to_string(),
                _ => dice.i8(-8..9).to_string(),
            }
        }
        other if let Some(group) = ALIKE.iter().find(|group| group.contains(&other)) => {
            group[dice.usize(..group.len())].into()
        }
        _ => return false,
    };
    true
}
