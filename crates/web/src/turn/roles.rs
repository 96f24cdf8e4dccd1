//! What each model request is to its turn: the answer, a step towards it, a retry, or background work.
//! This is judged in hindsight, since a title's request looks like any other when it starts.

use super::attempt::{Attempt, Progress, TextVisibility};

/// What one request is to its turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Role {
    /// True if the turn's gesture was meant for this request, or for one that led to it.
    pub has_gesture: bool,
    /// True if nobody waited for this request.
    pub is_background: bool,
    /// True if another request's text is surely the answer.
    pub has_other_answer: bool,
    pub steps_before: u32,
    pub retries: u32,
    /// True if an earlier step has answered, so that the person was no longer waiting.
    pub is_answered: bool,
}

/// How much a request looks like what the person waited for, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    /// The request started after the answer had begun, or its short text never showed.
    Unasked,
    LikeATitle,
    Unseen,
    Undecided,
    Seen,
}

/// A request's place in its chain, which is a first request with its retries and next steps.
#[derive(Clone, Copy)]
struct Link {
    /// The index of the chain's first request.
    chain: usize,
    role: Role,
    rank: Rank,
}

pub(super) fn role_of(id: u32, attempts: &[Attempt]) -> Role {
    let is_counted = |attempt: &&Attempt| attempt.progress.is_model || attempt.id == id;
    let attempts: Vec<_> = attempts.iter().filter(is_counted).collect();
    let Some(index) = attempts.iter().position(|attempt| attempt.id == id) else {
        return Role::default();
    };
    let links = link_all(&attempts);
    let own = links[index];
    let mut best = links[0];
    let mut own_rank = own.rank;
    for link in &links {
        if link.rank > best.rank {
            best = *link;
        }
        if link.chain == own.chain && link.rank > own_rank {
            own_rank = link.rank;
        }
    }
    let is_main = best.chain == own.chain;
    Role {
        has_gesture: is_main,
        is_background: !is_main && own_rank <= Rank::Unseen && attempts[index].may_be_background(),
        has_other_answer: !is_main && best.rank == Rank::Seen,
        ..own.role
    }
}

fn link_all(attempts: &[&Attempt]) -> Vec<Link> {
    let mut links: Vec<Link> = Vec::new();
    for (index, attempt) in attempts.iter().enumerate() {
        let mut link = Link {
            chain: index,
            role: Role::default(),
            rank: rank_of(attempt, attempts),
        };
        let earlier = &attempts[..index];
        if let Some(before) = earlier.iter().rposition(|it| leads_to(it, attempt)) {
            link.chain = links[before].chain;
            link.role = role_after(earlier[before], links[before].role, attempt);
        }
        links.push(link);
    }
    links
}

/// True if `later` is a retry of `earlier`, or its next step.
fn leads_to(earlier: &Attempt, later: &Attempt) -> bool {
    if earlier.name.is_some() || later.name.is_some() {
        return earlier.name == later.name;
    }
    let Progress {
        has_failed,
        calls_tool,
        ..
    } = earlier.progress;
    let is_title =
        later.progress.is_aside() || (later.progress.is_unseen() && later.progress.is_short());
    let goes_on = (has_failed || calls_tool) && !is_title;
    let repeats = has_failed && earlier.route == later.route && !later.progress.is_aside();
    has_ended_before(earlier, later) && (goes_on || repeats)
}

fn has_ended_before(earlier: &Attempt, later: &Attempt) -> bool {
    let ended_at = earlier.progress.ended_at;
    ended_at.is_some_and(|at| at <= later.start_at)
}

fn role_after(earlier: &Attempt, mut role: Role, later: &Attempt) -> Role {
    if earlier.progress.has_failed {
        role.retries += 1;
    } else {
        role.steps_before += 1;
        role.retries = 0;
        role.is_answered |= earlier.progress.content_chars > 0 && has_ended_before(earlier, later);
    }
    role
}

fn rank_of(attempt: &Attempt, all: &[&Attempt]) -> Rank {
    let progress = &attempt.progress;
    let mut others = all.iter().map(|other| &other.progress);
    let has_answered_first = |other: &Progress| {
        let is_earlier = other
            .first_content_at
            .is_some_and(|at| at < attempt.start_at);
        is_earlier && could_be_the_answer(other) && !is_title_of(other, progress)
    };
    if others.clone().any(has_answered_first) || (progress.is_unseen() && progress.is_short()) {
        Rank::Unasked
    } else if progress.is_aside() || others.any(|other| is_title_of(progress, other)) {
        Rank::LikeATitle
    } else {
        match progress.visibility {
            TextVisibility::Unseen => Rank::Unseen,
            TextVisibility::Unknown => Rank::Undecided,
            TextVisibility::Seen => Rank::Seen,
        }
    }
}

fn could_be_the_answer(progress: &Progress) -> bool {
    !progress.is_aside() && !progress.is_unseen()
}

/// Whether one text would pass for the title of the other.
fn is_title_of(title: &Progress, answer: &Progress) -> bool {
    let is_longer = answer.content_chars > title.content_chars;
    title.is_like_a_heading() && !title.is_pending() && is_longer && could_be_the_answer(answer)
}
