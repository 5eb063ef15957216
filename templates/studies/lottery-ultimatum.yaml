# Jeffrey's rule in two stories: Experiment 2 of Zhao and Osherson (2010).
# Check your changes with `candlelight study check FILE`.

slug: lottery-ultimatum          # the study's name in its link
title: Two stories about chance
locale: en-US
# contact: you@example.org       # shown to participants, also when something goes wrong
minutes: 7
# quota: 100                     # as in the paper

# Replace this with the text that your ethics board approved.
consent: |
  This study is about how people judge probabilities. You will read two short stories and answer questions on each.

  We record your answers and how long they take. They may be published, in a form that does not identify you.
  Taking part is voluntary, and you can stop at any time by closing the page.

debriefing: |
  News can make something more likely without making it certain. In the lottery story, the news should not change
  what you expect the man to do *if he wins*. In the bargaining story, it says something about the person who
  answers the offer, so your "suppose that" judgments may rightly move. We are testing whether people tell the
  two cases apart.

arms:
  - name: experimental           # answers before and after the news
  - name: control                # answers only after it

counterbalance: [lottery, ultimatum]   # half of each arm gets each order

blocks:
  - type: instructions
    title: Before you begin
    text: |
      After each story, you will judge how probable some things are.

      Give a percentage from 0 (impossible) to 100 (certain). For a very small chance, you can also write
      something like `1 in 5000`. Your own impression is what matters.

  - type: scenario
    name: lottery                # under these names, the results are set beside the paper's
    part: lottery
    control_arms: [control]
    title: The lottery
    text: |
      Mr. X is an adult picked at random from the people of New Jersey. He holds a ticket for this week's state
      lottery, with the numbers **12, 17, 24, 32 and 39**.

      Five different numbers from 1 to 40 will be drawn. Tickets that match all five, in any order, share a
      jackpot of **$240,000**.
    event: Mr. X buys a new car within two years
    partition:
      - Mr. X wins the jackpot
      - Mr. X does NOT win the jackpot
    invariance: true             # once you suppose that he wins, the first four numbers add nothing
    evidence:
      text: |
        The draw is under way. The first four numbers are **32, 12, 24 and 17**, and all four are on Mr. X's
        ticket. The fifth has not been drawn yet.
      typical:                   # only for simulated people: the true odds, and the paper's mean conditionals
        before: [0.0000015197, 0.9999984803]
        after: [0.0278, 0.9722]
        event_before: [0.77, 0.21]

  - type: scenario
    name: ultimatum
    part: ultimatum
    control_arms: [control]
    title: The offer
    text: |
      Two university students, picked at random, play a game for **$10**. One of them, the proposer, offers the
      other a share. The other, the responder, can accept, and then the money is divided that way. Or the
      responder can refuse, and then both get nothing.

      They have played one round, and are about to play a second in the same roles.
    event: the responder accepts the offer in round two
    partition:
      - the proposer offers AT LEAST $4 in round two
      - the proposer offers LESS THAN $4 in round two
    invariance: false            # a refusal says something about the responder too
    evidence:
      text: |
        You now hear how round one went: **the responder refused the offer**, so both got nothing.
        Round two is still to come.
      typical:                   # only for simulated people: the paper's means
        before: [0.61, 0.39]
        after: [0.74, 0.26]
        event_before: [0.75, 0.44]
        event_after: [0.72, 0.38]
