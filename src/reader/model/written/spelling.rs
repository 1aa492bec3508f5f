//! How an author writes names and operators, with their macros.

use std::collections::BTreeMap;

use crate::notation::{Formula, Name};

#[derive(Default)]
pub(super) struct Spelling {
    pub is_latex: bool,
    /// No spaces stand around a sign.
    pub is_tight: bool,
    /// By their ASCII spelling.
    pub names: BTreeMap<String, String>,
    pub identity: Option<String>,
    pub transpose: Option<String>,
    pub trace: Option<String>,
}

impl Spelling {
    pub fn written(&self, formula: &Formula) -> String {
        let mut formula = formula.clone();
        formula.rewrite(&mut |part| {
            let own = match &*part {
                Formula::Name(name) | Formula::Abbreviation(name, _) if !name.needs_brackets => {
                    self.names.get(&name.ascii)
                }
                Formula::Identity => self.identity.as_ref(),
                _ => None,
            };
            if let Some(own) = own {
                *part = Formula::Name(Name::spelled(own, own));
            }
        });
        let mut text = if self.is_latex { formula.latex() } else { formula.text() };
        for (usual, own) in [("^{\\top}", &self.transpose), ("\\operatorname{tr}", &self.trace)] {
            text = text.replace(usual, own.as_deref().unwrap_or(usual));
        }
        if self.is_tight { text.replace(" + ", "+").replace(" - ", "-") } else { text }
    }
}
