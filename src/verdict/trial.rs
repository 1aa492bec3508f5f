//! The sides of an equation, or one expression, evaluated over one case.

use itertools::Itertools;

use super::case::{Case, Values};
use super::extent::Extent;
use crate::budget::Budget;
use crate::exact::{
    Audit, Evaluation, Exact, Form, Is, Passage, Predicate, Presenter, Requirement, Role, Standing, Stop, Value,
};
use crate::model::{NodeId, Relation, Statement};

pub(super) struct Trial<'s> {
    pub statement: &'s Statement,
    pub nodes: Vec<NodeId>,
    pub case: Case,
    pub evaluation: Evaluation<'s>,
    pub sides: Vec<Exact<Value>>,
    /// One for each requirement of the evaluation.
    pub standings: Vec<Standing>,
    pub budget: Budget,
    /// Of an inequality: the larger side minus the smaller, and why that has its sign.
    pub margin: Option<Form>,
    pub argument: Vec<Passage>,
}

impl<'s> Trial<'s> {
    pub fn new(statement: &'s Statement, nodes: &[NodeId], case: &Case, budget: &Budget) -> Exact<Self> {
        let budget = &budget.counting();
        let mut evaluation = Evaluation::new(statement, nodes, &case.region, false, budget)?;
        let sides = nodes.iter().map(|&node| match evaluation.value(node) {
            Err(stop @ Stop::Exhausted(_)) => Err(stop),
            side => Ok(side),
        });
        let sides = sides.try_collect()?;
        let standings =
            if evaluation.requirements().is_empty() { Vec::new() } else { Audit::new(&evaluation, &[]).standings()? };
        Ok(Self {
            statement,
            nodes: nodes.to_vec(),
            case: case.clone(),
            evaluation,
            sides,
            standings,
            budget: budget.clone(),
            margin: None,
            argument: Vec::new(),
        })
    }

    /// All sides, or the most telling reason why one is missing.
    pub fn forms(&self) -> Exact<Vec<Form>> {
        match Stop::most_telling(self.sides.iter().filter_map(|side| side.as_ref().err().cloned())) {
            Some(stop) => Err(stop),
            None => Ok(self.sides.iter().flatten().map(|value| value.form.clone()).collect()),
        }
    }

    pub fn relation(&self) -> Relation {
        self.statement.links.first().map_or(Relation::Equal, |link| link.relation)
    }

    /// Whether a tie between the sides is a failure.
    pub fn is_strict(&self) -> bool {
        matches!(self.relation(), Relation::Less | Relation::Greater)
    }

    pub fn audit(&self) -> Audit<'_> {
        Audit::new(&self.evaluation, &[])
    }

    pub fn requirements(&self) -> impl Iterator<Item = (&Requirement, Standing)> + Clone {
        self.evaluation.requirements().iter().zip(self.standings.iter().copied())
    }

    /// Whether the claim is made where the requirement fails, so that this must be judged on its own.
    pub fn is_claimed_beyond(&self, requirement: &Requirement, standing: Standing) -> bool {
        match standing {
            Standing::OnDims => self.statement.range_is_stated || matches!(requirement.role, Role::Valid | Role::Rank),
            standing => matches!(standing, Standing::Claimed { .. }),
        }
    }

    /// The part of `case` in which a predicate of this trial holds.
    pub fn where_true(&mut self, case: &Case, predicate: Predicate, values: Values) -> Exact<Case> {
        if let Some(conditions) = predicate.conditions() {
            return Ok(case.and(conditions));
        }
        let clause = Presenter(&mut self.evaluation).clause(&predicate)?;
        let is_on_stated = case.is_on_stated && self.audit().is_on_stated(&predicate);
        let mut part = case.assuming(self.evaluation.premise(predicate), clause, values);
        part.is_on_stated = is_on_stated;
        Ok(part)
    }

    /// The cases in which the claim is made but a requirement fails, each with those before it that are linear.
    pub fn cases_beyond(&mut self) -> Exact<Vec<Case>> {
        let (mut so_far, mut cases) =
            (self.case.range().and(self.evaluation.range().conditions().to_vec()), Vec::new());
        for (requirement, standing) in self.evaluation.requirements().to_vec().iter().zip(self.standings.clone()) {
            if let Some(negation) =
                requirement.predicate.negation().filter(|_| self.is_claimed_beyond(requirement, standing))
            {
                let values = match standing {
                    Standing::Claimed { is_thin: true } => Values::Special,
                    Standing::Claimed { .. } if negation.is() == Is::Zero => Values::Zeros,
                    _ => Values::Open,
                };
                cases.push(self.where_true(&self.case.within(&so_far), negation, values)?);
            }
            so_far = so_far.and(requirement.predicate.conditions().unwrap_or_default());
        }
        Ok(cases)
    }

    /// Where the first `count` requirements hold. With `is_whole`, only those beyond which nothing is claimed count.
    pub fn extent(&mut self, count: usize, is_whole: bool) -> Exact<Extent> {
        let mut extent = Extent::of(&self.case);
        let (mut provisos, mut within, mut is_doubtful) = (Vec::new(), Vec::new(), false);
        for (requirement, standing) in self.requirements().take(count) {
            let (predicate, is_claimed) = (&requirement.predicate, self.is_claimed_beyond(requirement, standing));
            match (predicate, standing) {
                _ if is_whole && is_claimed => {}
                (_, Standing::Negligible) => {}
                _ if let Some(conditions) = predicate.conditions() => extent.range = extent.range.and(conditions),
                (Predicate::Size(size, _), _) => extent.avoided.push(size.clone()),
                // Where it fails, the side may well be defined.
                (_, Standing::Doubtful { is_local: false }) if requirement.role == Role::Valid => {
                    provisos.push(predicate.clone())
                }
                (_, Standing::Doubtful { .. })
                    if requirement.role == Role::Divisor || self.audit().is_random(predicate) =>
                {
                    is_doubtful = true
                }
                _ if is_claimed => within.push(predicate.clone()),
                _ => provisos.push(predicate.clone()),
            }
        }
        let (mut presenter, printed) = (Presenter(&mut self.evaluation), [&within[..], &provisos].concat());
        for (predicates, clauses) in [(within, &mut extent.within), (provisos, &mut extent.provisos)] {
            for predicate in &predicates {
                clauses.extend(presenter.clause_among(predicate, &printed)?);
            }
        }
        extent.provisos.extend(presenter.remarks()?);
        extent.provisos.extend(is_doubtful.then(|| Extent::DOUBT.to_owned()));
        Ok(extent)
    }

    /// Where the closed forms are the sides' own.
    pub fn inner_extent(&mut self) -> Exact<Extent> {
        self.extent(usize::MAX, false)
    }
}
