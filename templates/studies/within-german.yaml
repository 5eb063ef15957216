# In German and within person: description and matched sampling in counterbalanced order, with a bonus.
# English and German texts are built in. For another language, set `locale`, and translate
# the output of `candlelight study strings` into this file.

slug: entscheidungen
title: Entscheiden unter Unsicherheit
locale: de-DE                    # amounts read 4,50 €. In this file, always write 4.50
minutes: 15
currency: EUR

# Replace this with the text that your ethics board approved.
consent: |
  In dieser Studie geht es darum, wie Menschen entscheiden, wenn das Ergebnis vom Zufall abhängt.

  Wir speichern Ihre Antworten und Antwortzeiten. Sie können in einer Form veröffentlicht werden, die keinen
  Rückschluss auf Sie zulässt. Die Teilnahme ist freiwillig, und Sie können jederzeit aufhören.

debriefing: |
  Beide Teile enthielten dieselben Entscheidungen: einmal beschrieben, einmal als Kartenstapel mit genau denselben
  Häufigkeiten. Wir untersuchen, ob Menschen seltene Ergebnisse in beiden Fällen gleich gewichten.

endings:
  done:
    title: Geschafft!

payment:
  currency: EUR
  fee: 3.00
  screen_out_fee: 0.30           # for someone who fails the quiz
  bonus:
    trials: 1
    rate: 1                      # the outcomes are euros already
    endowment: 3.00
    floor: 0
    cap: 6.00

problems:
  main:
    # To use a spreadsheet beside this file, replace the next line with `file: probleme.xlsx`.
    # Its columns are problem, a_x1, a_p1, a_x2, a_p2, b_x1, b_p1 and so on.
    generate: {count: 48, seed: 2, largest: 3}

counterbalance: [beschreibung, erfahrung]   # with no `arms`, everyone does both, half in each order

blocks:
  - type: instructions
    name: bonus
    title: Ihr Bonus
    text: |
      Sie wählen mehrmals zwischen zwei Optionen, mit denen Sie Geld gewinnen oder verlieren können. Am Ende wird
      **eine Ihrer Entscheidungen zufällig ausgewählt und ausgespielt**. Das Ergebnis wird mit Ihrem Startguthaben
      von 3,00 € verrechnet.

  - type: quiz
    title: Eine kurze Frage
    questions:
      - text: Wovon hängt Ihr Bonus ab?
        options: [Von einer zufällig ausgewählten Entscheidung, Von allen Entscheidungen, Von meinem Tempo]
        correct: Von einer zufällig ausgewählten Entscheidung

  - type: instructions
    name: anleitung beschreibung
    part: beschreibung
    title: Beschriebene Optionen
    text: In diesem Teil sehen Sie die möglichen Ergebnisse jeder Option und ihre Wahrscheinlichkeiten.

  - type: description
    part: beschreibung
    problems: main
    pick: 12                     # a random subset for each person, the same in both parts
    format: frequencies

  - type: instructions
    name: anleitung erfahrung
    part: erfahrung
    title: Verdeckte Optionen
    text: |
      In diesem Teil ist jede Option ein gemischter Stapel aus 20 Karten. Ziehen Sie alle Karten beider Stapel, in
      beliebiger Reihenfolge. Wählen Sie dann den Stapel, aus dem Sie lieber eine zufällige Karte ausgezahlt bekämen.

  - type: sampling
    part: erfahrung
    problems: main
    pick: 12
    rule: matched                # each deck has exactly the true frequencies
    draws: 20                    # so every probability must be a multiple of 1/20
    outcome_ms: 400
