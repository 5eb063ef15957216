# Every kind of step that a person meets alone, kept short.
slug: everything
title: Choosing between chances
locale: en-GB
contact: lab@example.org
minutes: 10
currency: GBP
consent: |
  This study is about how people choose when outcomes depend on chance.

  Taking part is **voluntary**, and you can stop at any time.
debriefing: We compare what people read with what they experience.
payment: {currency: GBP, fee: 3, bonus: {trials: 1, rate: 0.1, endowment: 2, floor: 0, cap: 5}}
arms: [{name: all}]
problems:
  one:
    list:
      - {name: first, a: [[4, 0.8], [0, 0.2]], b: 3}
  wide:
    list:
      - {name: second, a: [[1250.5, 0.1], [12, 0.55], [-320, 0.35]], b: [[32, 0.25], [0, 0.75]]}
blocks:
  - type: instructions
    title: How it works
    text: |
      In each round you see two options.

      1. **Explore** them for as long as you like.
      2. **Choose** the one that you would rather play.
  - type: quiz
    questions:
      - {text: How many options are there in a round?, options: [One, Two, Three], correct: Two}
      - {text: Which press counts?, options: [Every draw, The final choice], correct: The final choice}
  - {type: description, name: percentages, problems: wide}
  - {type: description, name: icons, problems: wide, format: icons}
  - {type: sampling, name: free, problems: one, outcome_ms: 100}
  - type: sampling
    name: disclosed
    problems: one
    rule: fixed
    draws: 2
    cost: 0.01
    history: true
    disclose: list
    estimates: true
    outcome_ms: 100
  - type: cards
    name: candlelight
    deck: {blue_giraffe: 1, blue_hippo: 1, purple_giraffe: 1, purple_hippo: 1}
    card_ms: 100
    duration_ms: 200
    control_arms: [all]
  - type: questions
    questions:
      - {name: colour_vision, text: "Do you have difficulty telling some colours apart?", options: ["No", "Yes"]}
      - {name: games, text: "Which do you play?", format: multiple, options: [Cards, Dice, Lotteries]}
      - {name: age, text: "How old are you?", help: In years., format: number, minimum: 18, maximum: 120, whole: true}
      - {name: remarks, text: "Is there anything that you would like to tell us?", format: text, long: true, optional: true}
