# A starter charter for an engineering team's wiki. Only `scope` is required.
#
# Documents are compared with the descriptions below, so write them in the words that your own
# documents use: name your systems, tools and kinds of document. A manifest line's `reason` names
# the rule that decided it.
version: "1"

scope:
  include:
    - id: architecture
      description: >-
        How a system is designed and built: services, components, APIs, databases, data flows,
        dependencies, configuration and capacity limits.
    - id: decisions
      description: >-
        Design proposals, RFCs and architecture decision records: the technical problem, the option
        chosen, the alternatives turned down and the trade-offs.
    - id: runbooks
      description: >-
        Procedures that engineers repeat: deploying, rolling back, backing up and restoring,
        upgrading, maintaining equipment, monitoring and answering an alert.
    - id: incidents
      description: >-
        Incident reports and postmortems: the outage or failure, its impact, the root cause, the fix
        and the actions that prevent it from happening again.
    - id: standards
      description: >-
        Engineering standards and guidelines for code review, testing, security, releases and
        setting up a development environment.
  exclude:
    - id: chatter
      description: Greetings, lunch plans, parties, social events and finding a time to meet.
    - id: marketing
      description: Advertisements, sales offers, discounts, webinar invitations and newsletters.
    - id: personnel
      description: A person's salary, health, leave, job application or performance review.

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
  - summary: Postmortem of a database failover that took forty minutes, with its cause and fix.
    why: The same fault can happen again.
    destination: wiki
  - summary: Runbook for rotating the TLS certificates of the load balancers.
    why: Steps that the on-call engineer repeats.
    destination: wiki
  - summary: Weekly status update that lists the tickets in progress.
    why: On topic, but out of date within days.
    destination: archive
  - summary: A vendor's invitation to a product webinar, with a discount code.
    why: Says nothing about our systems.
    destination: discard

# A source page's `type` is the kind that fits it best; `tag_hints` suggest its tags.
taxonomy:
  default_kind: note
  max_tags: 6
  kinds:
    - {id: note, description: Anything else.}
    - id: design
      description: Describes the architecture of a system, its components and interfaces.
      tag_hints: [api, database, network, storage]
    - id: decision
      description: Records a choice, the alternatives and the reasons.
    - id: runbook
      description: Steps to operate, maintain or repair a system.
      tag_hints: [deployment, backup, monitoring]
    - id: postmortem
      description: Reports an incident, its root cause and the fix.
      tag_hints: [outage, security, performance]

# Pages that the wiki should have, and names that should get none.
# topics:
#   wanted: [Backups]
#   ignored: [Miscellaneous]

# A document that matches one of these regular expressions reaches no model and waits for a person.
# sensitive:
#   - 'strictly confidential'
