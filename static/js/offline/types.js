// What the server sends for studying offline. `scheduling/offline/` writes it. Days are counted from 1970-01-01.

/** This must equal `FORMAT` in `scheduling/offline/day_plan.py`. */
export const FORMAT = 1;

/** @typedef {"new" | "learning" | "day_learning" | "review"} Group `day_learning` is a step of a day or more. */
/** @typedef {"mixed" | "after" | "before"} Mix */
/** @typedef {{order: number, new_mix: Mix, day_learning_mix: Mix}} QueueOptions `order` is an index into `orders`. */
/**
 * @typedef {object} DeckDetails
 * @property {number} id
 * @property {string} name
 * @property {string} search The search that finds its cards.
 * @property {number | null} parent
 * @property {boolean} is_reading
 * @property {Group[]} buries The siblings that an answer to one of its cards buries.
 */
/** @typedef {DeckDetails & QueueOptions} Deck */
/**
 * @typedef {object} Limits A deck's limits, and what has been studied in it and its subdecks.
 * @property {number} new_limit
 * @property {number} review_limit
 * @property {number} raised_new_limit A limit that was raised for the day applies whatever the others say.
 * @property {number} raised_review_limit
 * @property {number} new_today
 * @property {number} reviews_today
 */
/**
 * @typedef {object} PlanDay
 * @property {number} day
 * @property {number} ends_ms
 * @property {Record<number, Limits>} limits By deck.
 * @property {Record<number, {answers: number, passed: number, ms: number}>} totals By deck, without subdecks.
 * @property {{due_for_exams: number[], due: number[], new_gathered: number[], new_shown: number[]}[]} orders
 * @property {number} new_limit_for_exams The cards of exams come first, and no deck's limit holds them back.
 */
/**
 * @typedef {object} Plan
 * @property {number} format
 * @property {string} revision
 * @property {string} username
 * @property {boolean} two_buttons
 * @property {number} learn_ahead_ms
 * @property {boolean} parent_limits_apply
 * @property {boolean} new_counts_as_review
 * @property {QueueOptions} all_decks
 * @property {Deck[]} decks In the order of the deck list.
 * @property {[PlanDay, PlanDay]} days
 * @property {{id: number, version: number, stamp: string}[]} cards Those that are needed first come first.
 * @property {number[]} new_for_exams For both days, in the order in which they are gathered.
 * @property {number} left_out How many further cards exceed the server's limit.
 * @property {{id: number, name: string, fields: string[], is_cloze: boolean}[]} note_types The most used one is first.
 */
/** @typedef {{wait_s: number, is_estimate: boolean, next: number | null}} Edge See `answer_graph.py`. */
/** @typedef {{name: string, digest: string, size: number, type: string}} NeededFile */
/**
 * @typedef {object} CardRecord All of a card but its HTML and CSS.
 * @property {number} id
 * @property {number} note
 * @property {number} deck
 * @property {number} version
 * @property {number} reps
 * @property {number} flag
 * @property {string[]} tags
 * @property {number | null} due_day
 * @property {number | null} due_ms
 * @property {number | null} last_answer_ms
 * @property {number} buried_until_day
 * @property {{state: string, edges: Edge[]}[]} nodes The card is at the first.
 * @property {{day: number, signed: string} | null} offer On its day, it makes the first node's waits exact.
 * @property {NeededFile[]} files
 * @property {string} stamp The browser adds this and the next two.
 * @property {number} length How many characters its HTML and CSS have.
 * @property {string[]} libraries
 */
/** @typedef {{question: string, answer: string, css: string}} Content */
