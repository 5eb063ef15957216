# Jeffrey's rule by candlelight: Experiment 1 of Zhao and Osherson (2010), in the browser.
# Check your changes with `candlelight study check FILE`.

slug: candlelight                # the study's name in its link
title: A card in dim light
locale: en-GB
# contact: you@example.org       # shown to participants, also when something goes wrong
minutes: 6
# quota: 96                      # as in the paper: 32, 32, 16 and 16 people in the four cells

# Replace this with the text that your ethics board approved.
consent: |
  This study is about how people judge probabilities. You will look at some cards and answer questions about one
  of them. Some details of the procedure are explained only at the end.

  We record your answers and how long they take. They may be published, in a form that does not identify you.
  Taking part is voluntary, and you can stop at any time by closing the page.

# The draw is presented as random, but the colour is balanced: blue for half the people, purple for the rest.
# A paragraph that admits this always follows the debriefing. To reword it, set `card_admission` under `strings`.
debriefing: |
  A glimpse in poor light can change how sure you are of a card's colour without settling it. A rule proposed by
  the philosopher Richard Jeffrey says how your other beliefs should follow. It assumes that the chance of a
  giraffe *on a blue card* stays as it was, and we are testing whether people's judgments do.

arms:
  - name: experimental           # answers before and after the viewing
    weight: 2
  - name: control                # answers only after it
    weight: 1

blocks:
  - type: instructions
    title: Before you begin
    text: |
      You will see a deck of cards, and then judge some probabilities about one card drawn from it.

      Give each as a percentage, from 0 (impossible) to 100 (certain). Your own impression is what matters, so
      please take no notes.

      Colours matter here. If your screen has a night mode or a colour filter, please turn it off.

  - type: cards
    name: candlelight            # under this name, the results are set beside the paper's
    control_arms: [control]
    deck: {blue_giraffe: 4, blue_hippo: 8, purple_giraffe: 14, purple_hippo: 24}
    card_ms: 600                 # how long each card of the deck is shown
    duration_ms: 1000            # how long the viewing lasts
    brightness: 0.2              # from near 0 (black) to 1 (daylight)
    blend: 0.3                   # from 0 (the true hue) to 0.5 (halfway between blue and purple)

  - type: questions
    name: about you
    questions:
      - name: colour_vision
        text: Do you have difficulty telling some colours apart?
        options: ["No", "Yes", I am not sure]
