# Texts that the server puts into steps and endings. A study file replaces any of them under `strings:`.

# Endings; the texts are Markdown.
ending_done_title: Thank you
ending_done_text: You have finished, and your answers are saved.
ending_no_consent_title: You have chosen not to take part
ending_no_consent_text: That is quite all right. You can close this page.
ending_failed_quiz_title: The study ends here
ending_failed_quiz_text: Some answers about the instructions were still wrong on the last try, so we cannot go on. Thank you for your time.
ending_unsuitable_device_title: This device does not suit the study
ending_unsuitable_device_text: Please open the same link on another kind of device, or in a wider window.
ending_full_title: The study is full
ending_full_text: All places are taken. Thank you for your interest.

text_frequency: "{count} in {total}"

# Jeffrey scenarios
text_question: How probable is it that {event}?
text_conditional_question: Suppose that {given}. How probable is it then that {event}?
text_again: You will now see the same questions again. Each answer may be the same as before or different. Give what you believe now.
text_look: You will see a picture briefly, and only once. Start when you are ready.
text_picture: The picture

# The deck of cards
card_blue_giraffe: Blue card with a giraffe
card_blue_hippo: Blue card with a hippo
card_purple_giraffe: Purple card with a giraffe
card_purple_hippo: Purple card with a hippo
card_is_blue: the card is blue
card_is_purple: the card is purple
card_is_giraffe: the card shows a giraffe
card_is_hippo: the card shows a hippo
card_deck: Here is a deck of cards. Each is blue or purple on both sides, and has a giraffe or a hippo on its face. Watch closely as every card is shown once.
card_drawn: The deck has been shuffled, and one card has been drawn at random and put aside. All the questions are about that card.
card_viewing: The drawn card now lies face down in a dark room. A faint light will fall on it for a moment, so you may make out its colour, but not its animal. You get **one look only**.
card_real_deck: Please turn to the experimenter, who will show you a deck of cards and draw one at random. This page will go on by itself.
card_real_viewing: Please turn to the experimenter, who will show you the back of the drawn card for a moment, in faint light. This page will go on by itself.
card_admission: "**One thing was not as we told you.** The card was not drawn at random from the deck. We arranged for half of the participants to get a blue card and half a purple one, so that the two groups can be compared. Knowing this beforehand would have changed your estimates."

# How the payment came about, shown at the end
payout_title: Your payment
payout_played: "Problem {number} was picked at random, and the option that you chose was played once. It gave {outcome}."
payout_played_in_part: "Problem {number} of part {part} was picked at random, and the option that you chose was played once. It gave {outcome}."
payout_cost: "Sampling cost you {cost} there, which is taken off."
payout_rate: "{one} in the study is worth {rate}, so that comes to {amount}."
payout_endowment: "With the {endowment} that you started with, that makes {amount}."
payout_floor: "The bonus is never less than {floor}."
payout_cap: "The bonus is never more than {cap}."
payout_fee: For taking part
payout_bonus: Bonus
payout_total: Total
payout_test: This was a test run, so nothing is paid.
