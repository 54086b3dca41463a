//! Text to our own tree. shuck-parser finds the commands and the edges of their words; [`super::words`] reads the
//! words again from the source, and objects wherever bash would draw an edge differently.

use std::rc::Rc;

use shuck_ast as ast;
use shuck_ast::{BinaryOp, BuiltinCommand, CompoundCommand, ConditionalExpr, RedirectKind, Span};

use super::syntax::{Arm, Assignment, Function, Mode, Node, Redirect, Simple, Template, Value, text};
use super::words::{Quoting, Reader};
use super::{braces, parser};
use crate::word::UNKNOWN_TEXT;
use crate::{Limit, Problem};

/// What all the levels of one parse share.
#[derive(Default)]
pub struct Findings {
    pub problem: Option<Problem>,
    pub depth: usize,
    /// Bytes parsed and built, over all levels.
    pub bytes: usize,
}

impl Findings {
    pub fn object(&mut self, detail: impl Into<String>) {
        self.problem.get_or_insert_with(|| Problem::Syntax { detail: detail.into() });
    }

    pub fn exceed(&mut self, limit: Limit) {
        self.problem = Some(Problem::Limit { limit });
    }

    /// Counts work that nesting or braces multiply; false once a limit is passed.
    pub fn spend(&mut self, bytes: usize, limit: Limit) -> bool {
        self.bytes += bytes;
        if self.bytes > 16 * Limit::Size.value() {
            self.exceed(limit);
        } else if self.depth > Limit::Nesting.value() {
            self.exceed(Limit::Nesting);
        }
        !matches!(self.problem, Some(Problem::Limit { .. }))
    }
}

/// After a syntax error the tree still holds what could be read, since bash runs the lines before one.
pub fn parse(source: &str, findings: &mut Findings) -> Node {
    if !findings.spend(2 * source.len(), Limit::Nesting) {
        return Node::List(Vec::new());
    }
    let Ok(parsed) = parser::parse(source).map_err(|limit| findings.exceed(limit)) else {
        return Node::List(Vec::new());
    };
    if !parsed.is_ok() {
        // The parser takes the `}` of find's `\{}` for the end of a group.
        if source.contains(r" \{}") {
            return parse(&source.replace(r" \{}", r" \{\}"), findings);
        }
        match parsed.strict_error().to_string() {
            detail if detail.contains("too deep") => findings.exceed(Limit::Nesting),
            detail => findings.object(detail),
        }
    }
    Lowering { source, findings }.sequence(&parsed.file.body)
}

struct Lowering<'s> {
    source: &'s str,
    findings: &'s mut Findings,
}

impl<'s> Lowering<'s> {
    fn sequence(&mut self, sequence: &ast::StmtSeq) -> Node {
        Node::List(sequence.iter().map(|statement| self.statement(statement)).collect())
    }

    fn block(&mut self, sequence: &ast::StmtSeq) -> Box<Node> {
        Box::new(self.sequence(sequence))
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Node {
        let mut node = self.command(&statement.command);
        let redirects: Vec<_> = statement.redirects.iter().map(|redirect| self.redirect(redirect)).collect();
        match &mut node {
            _ if redirects.is_empty() => {}
            Node::Simple(simple) => simple.redirects = redirects,
            _ => node = Node::Redirected(Box::new(node), redirects),
        }
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => Node::Background(Box::new(node)),
            _ => node,
        }
    }

    fn command(&mut self, command: &ast::Command) -> Node {
        match command {
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| !self.slice(name.span).is_empty());
                let words = self.words(name.into_iter().chain(&simple.args));
                Node::Simple(Simple { assignments: self.assignments(&simple.assignments), words, ..Simple::default() })
            }
            ast::Command::Builtin(builtin) => {
                let (name, first, rest, assignments) = match builtin {
                    BuiltinCommand::Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments),
                    BuiltinCommand::Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments),
                    BuiltinCommand::Return(it) => ("return", &it.code, &it.extra_args, &it.assignments),
                    BuiltinCommand::Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments),
                };
                let words = [vec![vec![text(name, false)]], self.words(first.iter().chain(rest))].concat();
                Node::Simple(Simple { assignments: self.assignments(assignments), words, ..Simple::default() })
            }
            ast::Command::Decl(clause) => Node::Simple(self.declaration(clause)),
            ast::Command::Binary(binary) => {
                let (left, right) = (self.statement(&binary.left), self.statement(&binary.right));
                match (binary.op, left) {
                    (op @ (BinaryOp::And | BinaryOp::Or), left) => chain(left, op == BinaryOp::And, right),
                    (_, Node::Pipeline(mut stages)) => {
                        stages.push(right);
                        Node::Pipeline(stages)
                    }
                    (_, left) => Node::Pipeline(vec![left, right]),
                }
            }
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let name = function.header.entries.first().map_or("", |entry| self.slice(entry.word.span));
                let body = Rc::new(self.statement(&function.body));
                Node::Define(name.into(), Function { body, definition: self.slice(function.span).into() })
            }
            ast::Command::AnonymousFunction(_) => self.foreign(),
        }
    }

    fn declaration(&mut self, clause: &ast::DeclClause) -> Simple {
        let words = vec![vec![text(clause.variant.as_str(), false)]];
        let mut simple = Simple { assignments: self.assignments(&clause.assignments), words, ..Simple::default() };
        for operand in &clause.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => simple.words.push(self.word(word)),
                ast::DeclOperand::Name(name) => simple.words.push(self.read(name.span, Quoting::Loose)),
                ast::DeclOperand::Assignment(assignment) => simple.declarations.push(self.assignment(assignment)),
            }
        }
        simple
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Node {
        match compound {
            CompoundCommand::If(it) => {
                let last = it.else_branch.as_ref().map_or(Node::List(Vec::new()), |branch| self.sequence(branch));
                let branches = it.elif_branches.iter().map(|(condition, then)| (condition, then));
                let branches: Vec<_> = [(&it.condition, &it.then_branch)].into_iter().chain(branches).collect();
                if branches.len() > 1000 {
                    self.findings.exceed(Limit::Nesting);
                    return last;
                }
                branches.into_iter().rfold(last, |otherwise, (condition, then)| Node::If {
                    condition: self.block(condition),
                    then: self.block(then),
                    otherwise: Box::new(otherwise),
                })
            }
            CompoundCommand::For(it) => Node::For {
                name: it.targets.first().map_or("", |target| self.slice(target.span)).into(),
                words: it.words.as_ref().map(|words| self.words(words)),
                body: self.block(&it.body),
            },
            CompoundCommand::Select(it) => Node::For {
                name: it.variable.as_str().into(),
                words: Some(self.words(&it.words)),
                body: self.block(&it.body),
            },
            CompoundCommand::ArithmeticFor(it) => {
                let header = Span::from_positions(it.left_paren_span.end, it.right_paren_span.start);
                Node::While {
                    condition: Box::new(Node::Arithmetic(self.read(header, Quoting::Text))),
                    body: self.block(&it.body),
                }
            }
            CompoundCommand::While(it) => {
                Node::While { condition: self.block(&it.condition), body: self.block(&it.body) }
            }
            CompoundCommand::Until(it) => {
                Node::While { condition: Box::new(Node::Not(self.block(&it.condition))), body: self.block(&it.body) }
            }
            CompoundCommand::Case(it) => {
                let subject = self.word(&it.word);
                let arms = it.cases.iter().map(|item| Arm {
                    patterns: item.patterns.iter().map(|pattern| self.read(pattern.span, Quoting::Loose)).collect(),
                    body: self.sequence(&item.body),
                    falls_through: item.terminator != ast::CaseTerminator::Break,
                });
                Node::Case { subject, arms: arms.collect() }
            }
            CompoundCommand::Subshell(body) => Node::Subshell(self.block(body)),
            CompoundCommand::BraceGroup(body) => self.sequence(body),
            CompoundCommand::Arithmetic(it) => {
                if it.expr_span.is_some() && it.expr_ast.is_none() {
                    self.findings.object("`((` that is not arithmetic");
                }
                Node::Arithmetic(it.expr_span.map(|span| self.read(span, Quoting::Text)).unwrap_or_default())
            }
            CompoundCommand::Time(it) => {
                it.command.as_ref().map_or(Node::List(Vec::new()), |timed| self.statement(timed))
            }
            CompoundCommand::Conditional(it) => self.condition(&it.expression),
            CompoundCommand::Coproc(it) => Node::Background(Box::new(self.statement(&it.body))),
            CompoundCommand::Repeat(_) | CompoundCommand::Foreach(_) | CompoundCommand::Always(_) => self.foreign(),
        }
    }

    fn condition(&mut self, expression: &ConditionalExpr) -> Node {
        let mut test = |operator, operands: &[&ConditionalExpr]| {
            let operands = operands.iter().map(|operand| self.read(operand.span(), Quoting::Loose)).collect();
            Node::Test { operator, operands }
        };
        match expression {
            ConditionalExpr::Binary(it) => match it.op.as_str() {
                op @ ("&&" | "||") => chain(self.condition(&it.left), op == "&&", self.condition(&it.right)),
                operator => test(operator, &[&it.left, &it.right]),
            },
            ConditionalExpr::Unary(it) => match it.op.as_str() {
                "!" => Node::Not(Box::new(self.condition(&it.expr))),
                operator => test(operator, &[&it.expr]),
            },
            ConditionalExpr::Parenthesized(it) => self.condition(&it.expr),
            word => test("", &[word]),
        }
    }

    fn foreign(&mut self) -> Node {
        self.findings.object("syntax of another shell");
        Node::List(Vec::new())
    }

    fn assignments(&mut self, assignments: &[ast::Assignment]) -> Vec<Assignment> {
        assignments.iter().map(|assignment| self.assignment(assignment)).collect()
    }

    /// Keys are not kept: an array with keyed elements holds its values in some order, and an unknown one first.
    fn assignment(&mut self, assignment: &ast::Assignment) -> Assignment {
        let mut keys: Vec<_> = assignment.target.subscript.iter().map(|key| key.span()).collect();
        let mut elements = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => vec![self.word(word)],
            ast::AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    if let ast::ArrayElem::Keyed { key, .. } | ast::ArrayElem::KeyedAppend { key, .. } = element {
                        keys.push(key.span());
                    }
                }
                self.words(array.elements.iter().map(|element| &element.value().word))
            }
        };
        if !keys.is_empty() {
            let keys = keys.iter().flat_map(|key| self.read(*key, Quoting::Text));
            elements.insert(0, [text(UNKNOWN_TEXT, true)].into_iter().chain(keys).collect());
        }
        let value = match assignment.value {
            ast::AssignmentValue::Scalar(_) if keys.is_empty() => Value::Scalar(elements.remove(0)),
            _ => Value::Array(elements),
        };
        Assignment { name: assignment.target.name.as_str().into(), value, appends: assignment.append }
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Redirect {
        let mut target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(heredoc),
        };
        let (mode, descriptor) = match redirect.kind {
            RedirectKind::Output | RedirectKind::OutputBoth => (Mode::Write, 1),
            RedirectKind::Clobber => (Mode::Clobber, 1),
            RedirectKind::Append => (Mode::Append, 1),
            RedirectKind::ReadWrite => (Mode::Append, -1),
            RedirectKind::DupOutput => (Mode::Duplicate, 1),
            RedirectKind::Input | RedirectKind::DupInput => (Mode::Read, 0),
            RedirectKind::HereDoc | RedirectKind::HereDocStrip => (Mode::Text, 0),
            RedirectKind::HereString => {
                target.push(text("\n", true));
                (Mode::Text, 0)
            }
        };
        Redirect {
            mode,
            standard: redirect.fd_var.is_none() && redirect.fd.unwrap_or(descriptor.max(0)) == descriptor,
            target,
        }
    }

    fn heredoc(&mut self, heredoc: &ast::Heredoc) -> Template {
        let (delimiter, body) = (&heredoc.delimiter, self.slice(heredoc.body.span));
        let strip =
            |body: &str| body.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect::<String>();
        if self.slice(delimiter.span).contains(['\'', '"', '\\']) {
            return vec![text(if delimiter.strip_tabs { strip(body) } else { body.into() }, true)];
        }
        if body.contains("\\\n")
            && body.replace("\\\n", "").lines().any(|line| line.trim_start_matches('\t') == delimiter.cooked.as_str())
        {
            self.findings.object("a here-document that ends on a continued line");
        }
        if delimiter.strip_tabs {
            return Reader::new(&strip(body), Vec::new(), self.findings).read(Quoting::Text);
        }
        let substitutions = heredoc
            .body
            .parts
            .iter()
            .filter(|part| matches!(part.kind, ast::HeredocBodyPart::CommandSubstitution { .. }));
        let known = substitutions.filter_map(|part| relative(part.span, heredoc.body.span)).collect();
        Reader::new(body, known, self.findings).read(Quoting::Text)
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w ast::Word>) -> Vec<Template> {
        let mut templates = Vec::new();
        for word in words {
            let template = self.word(word);
            braces::expand(template, &mut templates, self.findings);
        }
        templates
    }

    fn word(&mut self, word: &ast::Word) -> Template {
        let mut known = Vec::new();
        substitutions(&word.parts, word.span, &mut known);
        Reader::new(self.slice(word.span), known, self.findings).read(Quoting::Word)
    }

    fn read(&mut self, span: Span, quoting: Quoting) -> Template {
        Reader::new(self.slice(span), Vec::new(), self.findings).read(quoting)
    }

    fn slice(&mut self, span: Span) -> &'s str {
        self.source.get(span.start.offset()..span.end.offset()).unwrap_or_else(|| {
            self.findings.object("a word whose edges are unclear");
            ""
        })
    }
}

fn chain(left: Node, on_success: bool, right: Node) -> Node {
    Node::Chain { left: Box::new(left), on_success, right: Box::new(right) }
}

/// Collects where the parser saw each `$(…)` and `<(…)` start and end.
fn substitutions(parts: &[ast::WordPartNode], word: Span, found: &mut Vec<(usize, usize)>) {
    for part in parts {
        match &part.kind {
            ast::WordPart::DoubleQuoted { parts, .. } => substitutions(parts, word, found),
            ast::WordPart::CommandSubstitution { .. } | ast::WordPart::ProcessSubstitution { .. } => {
                found.extend(relative(part.span, word));
            }
            _ => {}
        }
    }
}

fn relative(span: Span, outer: Span) -> Option<(usize, usize)> {
    let base = outer.start.offset();
    Some((span.start.offset().checked_sub(base)?, span.end.offset().checked_sub(base)?))
}
