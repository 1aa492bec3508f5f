//! What a `let` defines: a name, a name with an index, or the step of a recursion.

use super::Reader;
use crate::model::scope::{Body, Meaning};
use crate::syntax::problem::{Cause, Malformed};
use crate::syntax::{Assertion, Definition, Head, Names, NewName, Parser, Problem, Result, Span, Step, Token};

impl Reader<'_> {
    pub(super) fn definitions(&mut self, head: &Head, tokens: &[Token], place: Span) -> Result<()> {
        for definition in self.parser(tokens, place).definitions()? {
            let result = self.define(&definition, &tokens[definition.formula.clone()]).and_then(|()| {
                let Some(chain) = definition.chain.filter(|_| !self.is_used) else { return Ok(()) };
                let assertion = Assertion { first_step: 2, ..self.parser(&tokens[chain], place).assertion()? };
                self.add(None, assertion, head, place);
                Ok(())
            });
            self.report(result);
        }
        self.outline_formulas(head.keyword, tokens);
        Ok(())
    }

    /// `w_{t+1}` is one more name beside `t` or `w_t`.
    pub(super) fn step(&self, name: &NewName) -> Option<Step> {
        name.as_step().filter(|step| [&step.index, &step.unshifted].iter().all(|key| !self.scope.setting.declares(key)))
    }

    fn define(
        &mut self,
        definition @ Definition { name, parameters, .. }: &Definition,
        tokens: &[Token],
    ) -> Result<()> {
        let notation = self.scope.setting.notation;
        let body = |index, shift, is_update| Body {
            tokens: tokens.to_vec(),
            notation,
            index,
            shift,
            is_update,
            parameters: parameters.clone(),
        };
        let parser = |indices| self.parser(tokens, name.span).within(notation, indices, parameters.clone());
        let (mut plain, step) = (parser(Vec::new()), self.step(name));
        let problem = plain.whole_expression().err();
        let may_be_index = |index: &String| problem.is_some() || plain.has_free(index);
        let only_chooses = |index: &String| {
            let mut indexed = parser(vec![index.clone()]);
            may_be_index(index) && indexed.whole_expression().is_ok() && !indexed.has_counted(index)
        };
        if let Some((family, index)) = name.as_members().find(|member| step.is_none() && only_chooses(&member.1)) {
            return self.declare(&family, Meaning::Let(body(Some(index), 0, false)));
        }
        // With other scripts, or with no offset, it may yet turn out to be a plain name.
        let is_sure = step
            .as_ref()
            .is_some_and(|step| step.index.len() == 1 && step.family.key == step.unshifted[..step.unshifted.len() - 1]);
        let unshifted = name.as_members().map(|(family, index)| (family, index, 0));
        let mut updates = step.map(|step| (step.family, step.index, step.shift)).into_iter().chain(unshifted);
        let is_index =
            |index: &String| may_be_index(index) && plain.has_letter(index) && !self.scope.setting.declares(index);
        // Names may be declared, or redeclared, between here and the use.
        let lasting = problem.clone().filter(|problem| !problem.cause.depends_on_scope());
        let Some((family, index, shift)) = updates.find(|update| is_sure || is_index(&update.1)) else {
            return match lasting {
                Some(problem) => self.declare(name, Meaning::Faulty).and(Err(problem)),
                None => self.declare(name, Meaning::Let(body(None, 0, false))),
            };
        };
        let update = || body(Some(index.clone()), shift, true);
        if is_sure || lasting.is_some() {
            return match self.fault_of_update(definition, &family, update()) {
                Some(problem) => self.declare(if is_sure { &family } else { name }, Meaning::Faulty).and(Err(problem)),
                None => self.declare(&family, Meaning::Let(update())),
            };
        }
        self.declare(name, Meaning::Let(body(None, 0, false)))?;
        self.scope.setting.set_provisional(&family, &index, update());
        Ok(())
    }

    /// What no later declaration can mend. A subscript may be that of a sequence which is still to come.
    fn fault_of_update(&self, definition: &Definition, family: &NewName, body: Body) -> Option<Box<Problem>> {
        let (mut setting, tokens, indices) =
            (self.scope.setting.clone(), body.tokens.clone(), Vec::from_iter(body.index.clone()));
        setting.set(family, Meaning::Let(body));
        let parser = Parser::new(&self.scope.sources, &setting, &tokens, family.span);
        let problem = parser.within(setting.notation, indices, definition.parameters.clone()).whole_expression().err();
        problem.filter(|problem| {
            !problem.cause.depends_on_scope() && problem.cause != Cause::Malformed(Malformed::StraySubscript)
        })
    }
}
