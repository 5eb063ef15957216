"""The sampling paradigm as an oTree user would write it: a live method, and a row per draw."""

import random

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models


class C(BaseConstants):
    NAME_IN_URL = "sampling"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    OPTIONS = (((4, 0), (0.8, 0.2)), ((3,), (1,)))


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    draws = models.IntegerField(initial=0)
    choice = models.IntegerField(choices=[0, 1])


class Draw(ExtraModel):
    player = models.Link(Player)
    number = models.IntegerField()
    side = models.IntegerField()
    outcome = models.FloatField()
    rt_ms = models.FloatField()


def creating_session(subsession):
    # A live method reads every member of the group on each call, so groups of one are oTree's best case.
    if subsession.session.config["alone"]:
        subsession.set_group_matrix([[player] for player in subsession.get_players()])


class Sample(Page):
    form_model = "player"
    form_fields = ("choice",)

    @staticmethod
    def live_method(player, data):
        outcome = random.choices(*C.OPTIONS[data["side"]])[0]
        player.draws += 1
        Draw.create(
            player=player, number=player.draws, side=data["side"], outcome=outcome, rt_ms=data["rt_ms"]
        )
        return {player.id_in_group: {"outcome": outcome, "number": player.draws}}


page_sequence = [Sample]
