# The German for en.yaml.

ending_done_title: Vielen Dank
ending_done_text: Sie sind fertig, und Ihre Antworten sind gespeichert.
ending_no_consent_title: Sie möchten nicht teilnehmen
ending_no_consent_text: Das ist völlig in Ordnung. Sie können diese Seite schließen.
ending_failed_quiz_title: Die Studie endet hier
ending_failed_quiz_text: Auch im letzten Versuch waren nicht alle Antworten zur Anleitung richtig. Deshalb können wir nicht fortfahren. Vielen Dank für Ihre Zeit.
ending_unsuitable_device_title: Dieses Gerät eignet sich nicht für die Studie
ending_unsuitable_device_text: Bitte öffnen Sie denselben Link auf einem anderen Gerät oder in einem breiteren Fenster.
ending_full_title: Die Studie ist voll
ending_full_text: Alle Plätze sind vergeben. Vielen Dank für Ihr Interesse.

text_frequency: "{count} von {total}"

text_question: Wie wahrscheinlich ist es, dass {event}?
text_conditional_question: Nehmen Sie an, dass {given}. Wie wahrscheinlich ist es dann, dass {event}?
text_again: Sie sehen jetzt noch einmal dieselben Fragen. Jede Antwort darf gleich bleiben oder sich ändern. Geben Sie an, was Sie jetzt glauben.
text_look: Sie sehen gleich ein Bild, kurz und nur einmal. Beginnen Sie, wenn Sie bereit sind.
text_picture: Das Bild

card_blue_giraffe: Blaue Karte mit einer Giraffe
card_blue_hippo: Blaue Karte mit einem Nilpferd
card_purple_giraffe: Violette Karte mit einer Giraffe
card_purple_hippo: Violette Karte mit einem Nilpferd
card_is_blue: die Karte blau ist
card_is_purple: die Karte violett ist
card_is_giraffe: die Karte eine Giraffe zeigt
card_is_hippo: die Karte ein Nilpferd zeigt
card_deck: Hier ist ein Kartenstapel. Jede Karte ist auf beiden Seiten blau oder violett und zeigt vorn eine Giraffe oder ein Nilpferd. Sehen Sie genau hin, jede Karte wird einmal gezeigt.
card_drawn: Der Stapel wurde gemischt, und eine Karte wurde zufällig gezogen und beiseitegelegt. Alle Fragen beziehen sich auf diese Karte.
card_viewing: Die gezogene Karte liegt jetzt verdeckt in einem dunklen Raum. Für einen Moment fällt schwaches Licht darauf. Vielleicht erkennen Sie ihre Farbe, das Tier aber nicht. Sie sehen die Karte **nur einmal**.
card_real_deck: Bitte wenden Sie sich der Versuchsleitung zu. Sie zeigt Ihnen einen Kartenstapel und zieht zufällig eine Karte. Diese Seite geht von selbst weiter.
card_real_viewing: Bitte wenden Sie sich der Versuchsleitung zu. Sie zeigt Ihnen bei schwachem Licht kurz die Rückseite der gezogenen Karte. Diese Seite geht von selbst weiter.
card_admission: "**Eines war anders, als wir es Ihnen gesagt haben.** Die Karte wurde nicht zufällig aus dem Stapel gezogen. Wir haben dafür gesorgt, dass die Hälfte der Teilnehmenden eine blaue und die andere Hälfte eine violette Karte erhält, damit sich beide Gruppen vergleichen lassen. Hätten Sie das vorher gewusst, hätte es Ihre Schätzungen verändert."

# How the payment came about, shown at the end
payout_title: Ihre Vergütung
payout_played: "Aufgabe {number} wurde zufällig ausgewählt und Ihre Wahl einmal ausgespielt. Das Ergebnis: {outcome}."
payout_played_in_part: "Aufgabe {number} aus Teil {part} wurde zufällig ausgewählt und Ihre Wahl einmal ausgespielt. Das Ergebnis: {outcome}."
payout_cost: "Ihre Ziehungen haben dort {cost} gekostet; das wird abgezogen."
payout_rate: "{one} in der Studie entspricht {rate}, das ergibt {amount}."
payout_endowment: "Zusammen mit Ihrem Startguthaben von {endowment} sind das {amount}."
payout_floor: "Der Bonus beträgt mindestens {floor}."
payout_cap: "Der Bonus beträgt höchstens {cap}."
payout_fee: Für die Teilnahme
payout_bonus: Bonus
payout_total: Gesamt
payout_test: Dies war ein Testlauf, daher wird nichts ausgezahlt.
