# Equal information: free sampling, the same draws replayed, and the same draws described.
# Yoked people copy someone who has finished, so the first arrivals all go to the sampling arm.

slug: yoked
title: Choosing between chances
locale: en-GB
minutes: 10
unit: points

# Replace this with the text that your ethics board approved.
consent: |
  This study is about how people choose when outcomes depend on chance.

  We record your answers and how long they take. They may be published, in a form that does not identify you.
  Taking part is voluntary, and you can stop at any time by closing the page.

debriefing: |
  Some participants drew freely, some watched the same draws, and some read how often each result had come up in
  them. Since all had the same information, any difference in their choices comes from how they received it.

arms:
  - name: sampling
  - name: replay
  - name: described

problems:
  main:
    generate: {count: 48, seed: 1}

blocks:
  - type: instructions
    name: how to sample
    arms: [sampling]
    title: How it works
    text: |
      In each round, two options win or lose points by chance. Press *Draw* to see one result from an option, as
      often as you like. These draws win and lose nothing. Then choose the option that you would rather play once.

  - type: instructions
    name: how to watch
    arms: [replay]
    title: How it works
    text: |
      In each round, two options win or lose points by chance. You will see some results from each: press *Draw*
      on whichever option offers it. Then choose the option that you would rather play once.

  - type: instructions
    name: how to choose
    arms: [described]
    title: How it works
    text: |
      In each round, two options list the points that they can win or lose, and the chance of each result.
      Choose the option that you would rather play once.

  - type: sampling
    name: own draws
    arms: [sampling]             # the donors: exactly one arm
    problems: main
    pick: 30                     # a random subset, which the yoked people get too

  - type: yoked
    name: replayed draws
    arms: [replay]
    donor: own draws
    show: replay

  - type: yoked
    name: described draws
    arms: [described]
    donor: own draws
    show: described              # analysed as description, with the sample's frequencies as the probabilities
    format: percentages
