// The tables that the pilot and the debrief go by, as bridge/console/facts.py hands them over.

export const FACTS = JSON.parse(document.body.dataset.facts);
