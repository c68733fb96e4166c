# A starter charter for a research library. Only `scope` is required.
#
# Documents are compared with the descriptions below. As they stand, they take research on any
# subject. To select, name your field in each: "trials of exercise for lower back pain" does far
# better than "studies". A manifest line's `reason` names the rule that decided it.
version: "1"

scope:
  include:
    - id: studies
      description: >-
        Research papers and preprints that report an experiment, trial or observational study, with
        its hypothesis, methods, sample, results and conclusions.
    - id: reviews
      description: >-
        Systematic reviews, meta-analyses and literature surveys that compare the evidence of
        several studies and name open questions.
    - id: methods
      description: >-
        Methods, protocols, models, algorithms and statistical analyses, described well enough to
        be reproduced, with their evaluation and limitations.
    - id: data
      description: >-
        Data sets, benchmarks and measuring instruments: how the data was collected and labelled,
        and the baseline results.
  exclude:
    - id: announcements
      description: Calls for papers, conference registration, job adverts and journal newsletters.
    - id: administration
      description: Travel bookings, expense claims, invoices, room bookings and lunch plans.
    - id: promotion
      description: Advertisements, sales offers and press releases that give no method or data.

# Rules decide by path, title or field, before any model. The first that matches wins.
# rules:
#   - {id: drafts, path: "drafts/**", action: discard}
#   - {id: ask-first, title: "(?i)proposal", action: review}

# How much each score counts towards a document's composite.
weights: {relevance: 0.7, density: 0.1, novelty: 0.1, durability: 0.1}

# At `admit` or above a document is proposed for the wiki; at `reject` or below it is turned away.
# Between the two it waits for a person. A missed paper costs more than a look, so `reject` is low.
thresholds: {admit: 0.75, reject: 0.3}

# Past decisions, for the judges to follow. Replace these with your own borderline cases.
examples:
  - summary: A randomised controlled trial that reports its sample, effect size and limitations.
    why: Primary evidence that can be cited.
    destination: wiki
  - summary: A replication study that failed to find the published effect.
    why: Negative results count as evidence.
    destination: wiki
  - summary: Progress notes on an experiment that is still running.
    why: On topic, but the final report will replace them.
    destination: archive
  - summary: A reminder that early registration for a conference closes on Friday.
    why: Holds no findings.
    destination: discard

# A source page's `type` is the kind that fits it best; `tag_hints` suggest its tags.
taxonomy:
  default_kind: paper
  max_tags: 6
  kinds:
    - id: paper
      description: Reports an original study and its results.
      tag_hints: [experiment, trial, cohort, simulation]
    - id: review
      description: Surveys the literature or pools the results of other studies.
      tag_hints: [meta-analysis, survey]
    - id: method
      description: Describes a protocol, algorithm or instrument.
    - id: dataset
      description: Describes a data set or benchmark.

# Pages that the wiki should have, and names that should get none.
# topics:
#   wanted: [Backups]
#   ignored: [Miscellaneous]

# A document that matches one of these regular expressions reaches no model and waits for a person.
# sensitive:
#   - 'under embargo'
#   - 'participant (name|address)'
