//! From a call to the decision on it.

use std::time::{Duration, Instant};

use dsh_guard_interface::{ApprovalPolicy, Call, Credential, Decision, HumanAnswer, Notice, Reply};
use effects::Analysis;
use evidence::{Assessment, Survey};
use jev_guard::{Cancel, Opinion};
use jev_guard::approval::Route;
use jev_guard::verdict::{Action, Cause, Verdict};
use messages::verdict as say;
use threat_gate::Conduct;

use super::Pipeline;
use super::ruling::Ruling;
use crate::judge::Site;
use crate::session::{OpenCall, Session, Stop, file};
use crate::threat;
use crate::undo::Plan;

/// The time for a verdict that the host's event loop has to wait for.
const HURRIED: Duration = Duration::from_millis(500);

/// What a judgment may wait for.
#[derive(Clone, Copy)]
pub enum Patience<'a> {
    /// Jev and a person. With no credential, the reply asks the host for it if Jev is needed.
    Full { credential: Option<&'a Credential>, cancel: &'a Cancel },
    /// Neither: the host's event loop is waiting.
    None,
}

impl Pipeline {
    /// Judges a call. An allowed one is logged after `respond`, so that nobody waits for the log. Needs a big stack.
    pub fn before_call(&self, session: &Session, call: &Call, patience: Patience<'_>, respond: impl FnOnce(Reply)) {
        let start = Instant::now();
        // The guard would refuse it anyway, and nobody should be asked in vain.
        if let Some(reason) = self.veto(session, call) {
            return respond(Reply::decision(Decision::Deny { reason }));
        }
        let Some(request) = self.request(session, call) else { return respond(Reply::decision(Decision::Allow)) };
        let site = self.judge.site(&request);
        let look = || if let Patience::None = patience { site.survey().with_budget(HURRIED) } else { site.survey() };
        let mut survey = look();
        let mut judgement = site.judge(&survey, &session.made);

        let mut opinion = None;
        if let Patience::Full { credential, cancel } = patience {
            if credential.is_none() && !judgement.verdict.is_settled() {
                return respond(Reply::wants_credential(&self.config().jev.api_key_env));
            }
            let credential = credential.and_then(|credential| credential.value.as_deref());
            opinion = self.judge.consult(&request, &mut judgement, credential, cancel);
            if cancel.is_cancelled() {
                return respond(Reply::cancelled());
            }
        }
        if opinion.as_ref().is_some_and(|opinion| opinion.source().is_some()) {
            survey = look();
        }

        let can_ask = call.policy == ApprovalPolicy::Ask && matches!(patience, Patience::Full { .. });
        let mut ruling = Ruling::new(call, &request, judgement.verdict, opinion, can_ask);
        self.apply_token_and_budget(session, &mut ruling);
        let decision = self.decide(session, &site, &survey, (&judgement.analysis, &judgement.assessment), &mut ruling);
        let reply = Reply { notices: self.notices(session, &ruling, judgement.complaint), ..Reply::decision(decision) };
        let elapsed = start.elapsed();
        if ruling.verdict.action == Action::Allow && ruling.token.is_none() {
            respond(reply);
            self.log(&ruling, elapsed);
        } else {
            self.log(&ruling, elapsed);
            respond(reply);
        }
    }

    /// The model gets our reason whoever refused. An approved call is looked at afresh, since the person took time.
    pub fn human_answered(&self, session: &Session, call: &Call, answer: HumanAnswer) -> Decision {
        let lang = self.config().lang;
        let OpenCall { stop, conduct, .. } = session.state.lock().calls.get(&call.id).cloned().unwrap_or_default();
        let Some(request) = self.request(session, call) else { return Decision::Allow };
        self.log_answer(call, &request, answer);
        let who = match answer {
            HumanAnswer::AllowedOnce => None,
            HumanAnswer::Rejected => Some(say::person_refused(lang)),
            HumanAnswer::Cancelled => Some(say::question_cancelled(lang)),
            HumanAnswer::Unavailable => Some(say::nobody_asked(lang)),
        };
        if let Some(who) = who {
            let reason = self.refusal(&stop.unwrap_or_default().refusal, &who, &request);
            return self.refuse(session, call, reason, conduct);
        }
        let site = self.judge.site(&request);
        let survey = site.survey();
        let judgement = site.judge(&survey, &session.made);
        let mut ruling = Ruling::new(call, &request, judgement.verdict, None, true);
        if !ruling.verdict.is_hard() {
            ruling.approve(stop.is_some_and(|stop| stop.promised_copy));
        }
        self.decide(session, &site, &survey, (&judgement.analysis, &judgement.assessment), &mut ruling)
    }

    /// The last check before a judged call runs: another plugin may have overruled our stop.
    pub fn recorded_decision(&self, session: &Session, call: &Call) -> Decision {
        let stop = session.state.lock().calls.get(&call.id).and_then(|open| open.stop.clone());
        let reason = stop.map(|stop| stop.refusal).or_else(|| self.veto(session, call));
        reason.map_or(Decision::Allow, |reason| Decision::Deny { reason })
    }

    fn apply_token_and_budget(&self, session: &Session, ruling: &mut Ruling<'_>) {
        if ruling.verdict.action != Action::Allow && !ruling.verdict.is_hard() && !ruling.text.is_empty() {
            ruling.token = self.judge.services.tokens.spend(&ruling.text, Some(ruling.request.cwd.as_str()));
            if ruling.token.is_some() {
                ruling.approve(self.may_promise_copy(session, ruling));
            }
        }
        let budget = &mut session.state.lock().budget;
        if ruling.verdict.action == Action::Allow {
            budget.clear(&ruling.text);
        } else {
            ruling.attempts =
                Some(budget.charge(&ruling.text, &mut ruling.verdict, self.config().verdicts.retry_limit));
        }
    }

    fn may_promise_copy(&self, session: &Session, ruling: &Ruling<'_>) -> bool {
        session.state.lock().copy_failed.as_ref().is_none_or(|failed| *failed != file::digest(&ruling.text))
    }

    /// Turns the verdict into what the host does, and records it for the events that follow.
    fn decide(
        &self,
        session: &Session,
        site: &Site<'_>,
        survey: &Survey<'_>,
        (analysis, assessment): (&Analysis, &Assessment),
        ruling: &mut Ruling<'_>,
    ) -> Decision {
        let (config, call) = (self.config(), ruling.call);
        let guarded = || self.judge.guarded(survey);
        let conduct = threat::conduct(site.request, (analysis, Some(assessment)), &config.places, guarded, survey);
        // Nothing lifts a hard stop, so nothing is promised or kept for one.
        let plan = (!ruling.verdict.is_hard()).then(|| Plan::new(config, call, analysis, survey, &session.made));
        let mut open = OpenCall::default();
        // A hook hears no answer before the call runs, so it prepares before it asks.
        let prepares = match self.route(ruling) {
            Route::Run => true,
            Route::Ask => self.judge.host.is_hook(),
            Route::Refuse => false,
        };
        if let Some(plan) = plan.as_ref().filter(|_| prepares) {
            match self.prepare(session, survey, analysis, plan, ruling) {
                Ok(prepared) => open = prepared,
                Err(cause) => {
                    session.state.lock().copy_failed = Some(file::digest(&ruling.text));
                    ruling.verdict =
                        Verdict { loss: std::mem::take(&mut ruling.verdict.loss), ..Cause::NoCopy(cause).into() };
                }
            }
        }
        if ruling.verdict.action == Action::Allow {
            let granted = ruling.overridden.is_some_and(|action| action != Action::Allow);
            if granted {
                self.record_grant(call, if ruling.token.is_some() { "token" } else { "approval" });
            }
            session.state.lock().open(&call.id, OpenCall { conduct, granted, ..open });
            return Decision::Allow;
        }
        self.record_stop(call, &ruling.verdict);
        let (lang, may_promise) = (config.lang, self.may_promise_copy(session, ruling));
        let copy = plan.as_ref().and_then(|plan| plan.promise(assessment, !may_promise));
        let refusal = self.describe(ruling, copy.as_deref(), Route::Refuse);
        if self.route(ruling) == Route::Refuse {
            let reason = match ruling.verdict.is_hard() {
                true => format!("{refusal}\n{}", say::hard(lang)),
                false if ruling.can_ask => self.refusal(&refusal, &say::set_to_refuse(lang), ruling.request),
                false => self.refusal(&refusal, &say::nobody_asked(lang), ruling.request),
            };
            return self.refuse(session, call, reason, conduct);
        }
        let stop = Stop { refusal, promised_copy: may_promise && plan.is_some_and(|plan| plan.can_copy()) };
        session.state.lock().open(&call.id, OpenCall { stop: Some(stop), conduct, ..open });
        Decision::Ask { reason: self.describe(ruling, copy.as_deref(), Route::Ask) }
    }

    fn refuse(&self, session: &Session, call: &Call, reason: String, conduct: Conduct) -> Decision {
        // Only DSH comes back to check.
        let stop = (!self.judge.host.is_hook()).then(|| Stop { refusal: reason.clone(), ..Stop::default() });
        session.state.lock().open(&call.id, OpenCall { stop, conduct, ..OpenCall::default() });
        Decision::Deny { reason }
    }

    /// The last things before a call runs: keep a copy, and note how the disk stands. Fails if a promised copy does.
    fn prepare(
        &self,
        session: &Session,
        survey: &Survey<'_>,
        analysis: &Analysis,
        plan: &Plan<'_>,
        ruling: &Ruling<'_>,
    ) -> Result<OpenCall, String> {
        let asking = ruling.verdict.action != Action::Allow;
        let promised = match ruling.token {
            _ if asking => plan.can_copy(),
            // A token's owner read the refusal, which promised no copy that was too large.
            Some(_) => ruling.promised_copy && plan.can_copy(),
            None => ruling.promised_copy,
        };
        let kept = plan.keep(ruling.request, asking || ruling.overridden.is_some(), promised)?;
        if ruling.overridden.is_some() {
            session.state.lock().copy_failed.take_if(|failed| *failed == file::digest(&ruling.text));
        }
        let before =
            (changes_files(analysis)).then(|| session.made.read(|made| survey.before_call(analysis, made))).flatten();
        Ok(OpenCall { before, kept, shell: analysis.shell.clone(), ..OpenCall::default() })
    }

    fn notices(&self, session: &Session, ruling: &Ruling<'_>, complaint: Option<String>) -> Vec<Notice> {
        let (lang, state) = (self.config().lang, &mut *session.state.lock());
        // A hook with no objection prints nothing, and having no key is no reason to.
        let is_worth_telling = |opinion: &&Opinion| !self.judge.host.is_hook() || opinion.source().is_some();
        let of_jev = ruling.opinion.as_ref().filter(|_| self.config().general.notify_in_session).filter(is_worth_telling);
        let of_jev = of_jev.and_then(|opinion| self.judge.services.jev.notice(&mut state.told, opinion, lang));
        let digest = complaint.as_deref().map(file::digest);
        let is_news = std::mem::replace(&mut state.complaint, digest.clone()) != digest;
        let of_policy = complaint.filter(|_| is_news).map(|complaint| Notice {
            summary: messages::engine::config_broken_summary(lang),
            text: messages::engine::config_broken(lang, complaint),
        });
        of_jev
            .map(|notice| Notice { summary: notice.summary, text: notice.text })
            .into_iter()
            .chain(of_policy)
            .collect()
    }
}

fn changes_files(analysis: &Analysis) -> bool {
    !analysis.steps.is_empty()
}
