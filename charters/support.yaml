# A starter charter for a support team's knowledge base. Only `scope` is required.
#
# Documents are compared with the descriptions below, so write them in the words that your own
# documents use: name your products, plans and common errors. A manifest line's `reason` names the
# rule that decided it.
version: "1"

scope:
  include:
    - id: troubleshooting
      description: >-
        A customer's problem with its solution: the symptom or error message, the cause, and the
        steps or workaround that fixed it.
    - id: how-to
      description: >-
        Guides and answers to frequent questions on installing, setting up and using the product,
        signing in, resetting a password and managing an account.
    - id: policies
      description: >-
        Rules that support applies to customers: billing, subscriptions, refunds, returns, warranty,
        response times and when to escalate.
    - id: product-changes
      description: >-
        Release notes, known issues, supported versions, system requirements and limits of the
        product's features.
  exclude:
    - id: auto-replies
      description: Out-of-office replies, delivery failures, thank-you notes and survey reminders.
    - id: chatter
      description: Greetings, lunch plans, parties, shift swaps and finding a time to meet.
    - id: spam
      description: Advertisements, cold sales pitches, prize draws and newsletters.

# Rules decide by path, title or field, before any model. The first that matches wins.
# rules:
#   - {id: drafts, path: "drafts/**", action: discard}
#   - {id: ask-first, title: "(?i)proposal", action: review}

# How much each score counts towards a document's composite.
weights: {relevance: 0.7, density: 0.1, novelty: 0.1, durability: 0.1}

# At `admit` or above a document is proposed for the wiki; at `reject` or below it is turned away.
# Between the two it waits for a person.
thresholds: {admit: 0.75, reject: 0.35}

# Past decisions, for the judges to follow. Replace these with your own borderline cases.
examples:
  - summary: A solved ticket in which sign-in failed because the device's clock was wrong.
    why: Names a cause and a fix that the next customer will need.
    destination: wiki
  - summary: The refund policy for annual subscriptions.
    why: Every agent must give the same answer.
    destination: wiki
  - summary: A notice of planned maintenance next Tuesday night.
    why: On topic, but of no use afterwards.
    destination: archive
  - summary: A customer's reply that says only "thanks, it works now".
    why: Holds neither the problem nor the fix.
    destination: discard

# A source page's `type` is the kind that fits it best; `tag_hints` suggest its tags.
taxonomy:
  default_kind: article
  max_tags: 6
  kinds:
    - {id: article, description: Anything else.}
    - id: solution
      description: A problem or error, its cause and the fix.
      tag_hints: [error, workaround, login]
    - id: guide
      description: Steps to set up or use a feature.
      tag_hints: [installation, account, integration]
    - id: policy
      description: Rules on billing, refunds, warranty or escalation.
      tag_hints: [billing, refund, warranty]
    - id: release-note
      description: What changed in a version, and its known issues.

# Pages that the wiki should have, and names that should get none.
# topics:
#   wanted: [Backups]
#   ignored: [Miscellaneous]

# A document that matches one of these regular expressions reaches no model and waits for a person.
# sensitive:
#   - 'date of birth'
#   - '\b(?:\d{4}[ -]){3}\d{4}\b'   # a payment card's number
