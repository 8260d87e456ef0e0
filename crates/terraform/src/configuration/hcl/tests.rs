use policy_diff_source::{File, FileId};

use super::*;

/// The tree as text, with each operation in brackets.
fn shown(text: &str, expression: &Expression) -> String {
    let own = |inner: &Expression| shown(text, inner);
    let all = |items: &[Expression]| items.iter().map(own).collect::<Vec<_>>().join(" ");
    match &expression.syntax {
        Syntax::Null => "Null".to_owned(),
        Syntax::Bool(truth) => format!("Bool:{truth}"),
        Syntax::Number(word) | Syntax::Variable(word) => word.clone(),
        Syntax::String(string) => format!("{string:?}"),
        Syntax::Array(items) => format!("[{}]", all(items)),
        Syntax::Object(entries) => {
            let entries: Vec<_> = entries.iter().map(|entry| own(&entry.key) + "=" + &own(&entry.value)).collect();
            format!("{{{}}}", entries.join(" "))
        }
        Syntax::Template(elements, _) => template(text, elements),
        Syntax::Parenthesis(inner) => format!("({})", own(inner)),
        Syntax::Traversal(root, steps) => steps.iter().fold(own(root), |so_far, step| match step {
            TraversalOperator::GetAttr(name) => format!("{so_far}.{name}"),
            TraversalOperator::Index(key) => format!("{so_far}[{}]", own(key)),
            TraversalOperator::LegacyIndex(index) => format!("{so_far}.{index}"),
            TraversalOperator::AttrSplat => so_far + ".*",
            TraversalOperator::FullSplat => so_far + "[*]",
        }),
        Syntax::Conditional(choice) => {
            format!("(? {} {} {})", own(&choice.condition), own(&choice.yes), own(&choice.no))
        }
        Syntax::Call(call) => {
            format!("{}({}{})", call.name, all(&call.arguments), if call.expands { "..." } else { "" })
        }
        Syntax::Unary(sign, operand) => format!("({sign} {})", own(operand)),
        Syntax::Binary(sign, operands) => format!("({sign} {})", all(&operands[..])),
        Syntax::For(each) => {
            let key = each.key.as_ref().map_or(String::new(), |key| own(key) + "=>");
            let condition = each.condition.as_ref().map_or(String::new(), |test| format!(" if {}", own(test)));
            let grouping = if each.grouping { "..." } else { "" };
            format!("({} {key}{}{grouping}{condition})", head(text, &each.head), own(&each.value))
        }
    }
}

fn head(text: &str, LoopHead { key, value, collection }: &LoopHead) -> String {
    format!("for {},{value} {}", key.as_deref().unwrap_or_default(), shown(text, collection))
}

fn template(text: &str, elements: &[Element]) -> String {
    let strip = |own: Strip| format!("{}|{}", if own.before { "~" } else { "" }, if own.after { "~" } else { "" });
    let branches = |directive: &Directive| {
        let each = directive.branches.iter().map(|(opener, inner)| strip(*opener) + &template(text, inner));
        each.collect::<String>() + &strip(directive.end)
    };
    let pieces = elements.iter().map(|element| match &element.kind {
        ElementKind::Literal => format!("'{}'", &text[element.range.clone()]),
        ElementKind::Interpolation(inner, marker) => shown(text, inner) + &strip(*marker),
        ElementKind::If(test, directive) => format!("if {} {}", shown(text, test), branches(directive)),
        ElementKind::For(each, directive) => format!("{} {}", head(text, each), branches(directive)),
    });
    format!("<{}>", pieces.collect::<Vec<_>>().join(" "))
}

fn lines(text: &str, body: &Body) -> String {
    let each = body.lines.iter().map(|line| match line {
        Structure::Attribute(own) => format!("{}={};", own.key, shown(text, &own.value)),
        Structure::Block(own) => format!("{}{:?}{{{}}}", own.ident, own.labels, lines(text, &own.body)),
    });
    each.collect()
}

fn file(text: &str) -> File<'_> {
    File { id: FileId(0), text }
}

#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    for (written, tree) in cases {
        let text = format!("x = {written}\n");
        let body = parse_body(file(&text)).unwrap();
        assert_eq!(lines(&text, &body), format!("x={tree};"));
        assert_eq!(&text[body.attributes().next().unwrap().value.range()], *written);
    }
}

#[test]
fn operators_bind_as_in_terraform() {
    assert_values(&[
        ("a || b && c == d < e + f * -g.h", "(|| a (&& b (== c (< d (+ e (* f (- g.h)))))))"),
        ("a % b - c >= d != e && !f || g", "(|| (&& (!= (>= (- (% a b) c) d) e) (! f)) g)"),
        ("a - b-c -1 / - 2.5e-3", "(- (- a b-c) (/ 1 -2.5e-3))"),
        ("a <= b ? c ? 1 : 2 : d ? null : true", "(? (<= a b) (? c 1 2) (? d Null Bool:true))"),
    ]);
}

#[test]
fn steps_calls_and_loops() {
    assert_values(&[
        ("a.0.1.*.b[*][ c\n].größe", "a.0.1.*.b[*][c].größe"),
        ("provider::aws::arn_parse(a, b...).c", "provider::aws::arn_parse(a b...).c"),
        ("[format, for_each, f(), g(1,),]", "[format for_each f() g(1)]"),
        ("[for\r\nk, v in\n a\n : v if\n iffy]", "(for k,v a v if iffy)"),
        ("{\nfor v in a : v.b =>\n1... if c\n}", "(for ,v a v.b=>1... if c)"),
    ]);
}

#[test]
fn a_line_break_ends_only_an_argument_or_an_entry() {
    assert_values(&[
        ("(a\n? b # one\n: /* two */ c\n.d)", "((? a b c.d))"),
        ("f({ a = b\n(c) : [1] // three\n[d] = 2,\n\n\"e\" = 3 })", r#"f({"a"=b (c)=[1] [d]=2 "e"=3})"#),
    ]);
}

#[test]
fn strings_and_templates() {
    assert_values(&[
        (r#""\"\\\u00e9\U0001F600\n $${a} %%{b} $ % # c""#, r#""\"\\é😀\n ${a} %{b} $ % # c""#),
        (r#""a${~ "}${b}" }c""#, "<'a' <'}' b|>~| 'c'>"),
        (r#""%{ if a ~}\"%{~ else }%{for b in c}d%{endfor}%{ endif }""#, r#"<if a |~<'\"'>~|<for ,b c |<'d'>|>|>"#),
        ("<<-E\r\n  \"a\\ ${b}\r\n  END\r\n  E", "<'  \"a\\ ' b| '\r\n  END\r\n'>"),
        ("<<E\nE", "<>"),
    ]);
}

#[test]
fn blocks() {
    let text = "# one\r\na \"b\" c { // two\r\n  d {}\r\n\r\n  e { f = 1 }\r\n}\r\ng = 2";
    let body = parse_body(file(text)).unwrap();
    assert_eq!(lines(text, &body), r#"a["b", "c"]{d[]{}e[]{f=1;}}g=2;"#);
    assert_eq!(body.lines[0].range(), text.find('a').unwrap()..text.rfind('}').unwrap() + 1);
}

#[test]
fn a_refusal_names_its_cause_and_place() {
    for (before, after, cause) in [
        ("a = 1\n", "a = 2", "`a` is set twice"),
        ("a = 1 ", "b = 2", "the end of the line"),
        ("a = 1 # b", "\rc = 2", "the end of the line"),
        ("a = 1\n", "}", "an argument or a block"),
        ("a", ": 1", "`=` or `{`"),
        ("a ", "\"${b}\" {}", "plain text"),
        ("a {\nb = 1\n", "", "`}`"),
        ("a = b +", "\nc", "a value"),
        ("a = [1 ", "2]", "`]`"),
        ("a = [for b ", "inc : b]", "`in`"),
        ("a = ", "\"b\nc = 1", "never closed"),
        ("a = ", "<<E\nb\n", "no line `E`"),
        ("a = \"", "\\ud800\"", "the escapes are"),
        ("a = \"", "%{ else }\"", "closes no directive"),
        ("a = \"%{ for b in c }%{ ", "else }\"", "`endfor`"),
    ] {
        let refusal = parse_body(file(&format!("{before}{after}"))).err().unwrap();
        assert!(refusal.message.contains(cause), "{before}{after}: {}", refusal.message);
        assert_eq!(refusal.span.start(), before.len(), "{before}{after}");
    }
}
