# The description-experience gap: each person chooses from description or from free sampling.
# Check your changes with `candlelight study check FILE`.

slug: gap                        # the study's name in its link
title: Choosing between chances
locale: en-GB
# contact: you@example.org       # shown to participants, also when something goes wrong
minutes: 15
# quota: 200                     # the most people to take, over all arms
unit: points                     # or, for money, currency: GBP

# Replace this with the text that your ethics board approved.
consent: |
  This study is about how people choose when outcomes depend on chance.

  We record your answers and how long they take. They may be published, in a form that does not identify you.
  Taking part is voluntary, and you can stop at any time by closing the page.

debriefing: |
  Some participants read the chances of each outcome, while others learned them by drawing. People often treat
  rare outcomes differently in these two cases. We want to know how much of that comes from what they believe
  after a small sample, and how much from the weight that they give to a probability.

arms:
  - name: description
  - name: experience

problems:
  main:
    # Gains, losses and mixed options, rare outcomes, and both sure and risky rivals: enough to estimate every
    # parameter. Instead of `generate`, a set can be a `list`, a spreadsheet (`file`), or `classic: true`.
    generate: {count: 48, seed: 1}

blocks:
  - type: instructions
    name: how to choose
    arms: [description]
    title: How it works
    text: |
      In each round you see two options. Each lists the points that it can win or lose, and the chance of each
      result. A minus sign marks a loss.

      **Choose the option that you would rather play once.** There are no right or wrong answers.

  - type: instructions
    name: how to sample
    arms: [experience]
    title: How it works
    text: |
      In each round you see two options. Each wins or loses points by chance, but you are not told how.
      A minus sign marks a loss.

      1. **Explore.** Press *Draw* to see one result from an option. Draw at least once from each, in any order,
         for as long as you find it useful. These draws win and lose nothing.
      2. **Choose.** Press *Make my final choice*, and pick the option that you would rather play once.

      The chances stay the same within a round, and every round has new options. There are no right or wrong answers.

  - type: description
    arms: [description]
    problems: main
    format: percentages          # or frequencies, or icons
    # pick: 24                   # a random subset for each person
    # checks: 2                  # extra trials with an obviously better option, kept out of the analysis

  - type: sampling
    arms: [experience]
    problems: main
    rule: free                   # or fixed or matched, with `draws` from each option
    minimum: 1                   # draws from each option
    maximum: 200                 # draws in all
    disclose: nothing            # or the number of outcomes, or their list
    history: false               # true keeps earlier draws on the screen
    outcome_ms: 500              # how long each outcome stays
