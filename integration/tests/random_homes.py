"""Small random homes. Every time in one is a whole number of ticks, so that it can be played at any speed."""

import random
from dataclasses import dataclass

TICKS = 60
HAIR = 0.005
MODES = ("single", "restart", "queued", "parallel")


@dataclass
class Ticks:
    """`tipped` is 1 or -1 to move each use of it by a hair. The twin draws the same random numbers both times."""

    count: int

    def _sum(self, tick, tipped):
        return f"{self.count * tick:.6f}" + (
            f" + {tipped * tick * HAIR} * range(9999) | random / 9999" if tipped else ""
        )

    def seconds(self, tick, tipped):
        return f"{{{{ {self._sum(tick, tipped)} }}}}" if tipped else round(self.count * tick, 6)


class TimerTicks(Ticks):
    def seconds(self, tick, tipped):
        """A timer counts from the last whole second."""
        return f"{{{{ {self._sum(tick, tipped)} + now().microsecond / 1e6 }}}}"


class StepTicks(Ticks):
    def seconds(self, tick, tipped):
        return (self.count + tipped * HAIR * self.count / TICKS) * tick


def timed(value, tick, tipped=0):
    match value:
        case Ticks():
            return value.seconds(tick, tipped)
        case dict():
            return {name: timed(each, tick, tipped) for name, each in value.items()}
        case list():
            return [timed(each, tick, tipped) for each in value]
    return value


class RandomHome:
    """Its first automation can set off the second, and nothing can set off the first in its turn."""

    def __init__(self, seed, name):
        self._random, self.name, self._notes = random.Random(seed), name, 0
        self._pick = self._random.choice
        self.door, self.level = f"binary_sensor.{name}", f"sensor.{name}"
        self.flag, self.tally, self.timer = f"input_boolean.{name}", f"input_number.{name}", f"timer.{name}"
        self.states = {self.door: "off", self.level: "0", self.flag: "off", self.tally: "0.0", self.timer: "idle"}
        self.script = {"mode": self._pick(MODES), "max": 3, "sequence": self._sequence(1, [self._count])}
        shared = [self._count, self._call_script, self._call_script]
        self.automations = [
            self._automation("first", [self._outer_trigger()], [*shared, self._switch, self._use_timer]),
            self._automation("second", [self._inner_trigger(), self._outer_trigger()], shared),
        ]
        self.steps = list(self._steps())

    def _ticks(self, kind=Ticks):
        return kind(self._random.randint(2, 13))

    def _steps(self):
        is_open = False
        for count in sorted(self._random.sample(range(1, TICKS - 15), 7)):
            if self._random.random() < 0.6:
                is_open = not is_open
                change = {"entity_id": self.door, "state": "on" if is_open else "off"}
            else:
                change = {"entity_id": self.level, "state": str(self._random.randrange(10))}
            yield {"after_seconds": StepTicks(count), **change}

    def _automation(self, name, triggers, deeds):
        return {
            "id": f"{self.name}_{name}",
            "alias": f"{self.name} {name}",
            "mode": self._pick(MODES),
            "max": self._pick([2, 3]),
            "variables": {"n": f"{{{{ states('{self.level}') }}}}"},
            "triggers": triggers,
            "conditions": [self._condition()] if self._random.random() < 0.2 else [],
            "actions": [self._note("{{ trigger.idx }}"), *self._sequence(2, deeds)],
        }

    def _outer_trigger(self):
        is_high = f"{{{{ states('{self.level}') | int > 3 }}}}"
        trigger = self._pick(
            [
                {"trigger": "state", "entity_id": [self.door, self.level]},
                {"trigger": "state", "entity_id": self.door},
                {"trigger": "state", "entity_id": self.door, "to": "on"},
                {"trigger": "numeric_state", "entity_id": self.level, "above": 2},
                {"trigger": "template", "value_template": is_high},
            ]
        )
        return trigger | self._pick([{}, {}, {"for": self._ticks()}])

    def _inner_trigger(self):
        ended = self._pick(["timer.finished", "timer.finished", "timer.cancelled", "timer.restarted"])
        return self._pick(
            [
                {"trigger": "state", "entity_id": self.flag},
                {"trigger": "state", "entity_id": self.flag, "to": "on", "for": self._ticks()},
                {"trigger": "state", "entity_id": self.timer, "to": "idle"},
                {"trigger": "event", "event_type": ended, "event_data": {"entity_id": self.timer}},
            ]
        )

    def _condition(self):
        return self._pick(
            [
                {"condition": "state", "entity_id": self.door, "state": "on"},
                {"condition": "state", "entity_id": self.flag, "state": "off"},
                {"condition": "state", "entity_id": self.timer, "state": "idle"},
                {"condition": "numeric_state", "entity_id": self.level, "below": 6},
                {"condition": "template", "value_template": "{{ n is even }}"},
            ]
        )

    def _note(self, more=""):
        self._notes += 1
        seen = " ".join(f"{{{{ states('{each}') }}}}" for each in (self.flag, self.tally, self.timer))
        return {
            "action": "test.note",
            "data": {"home": self.name, "message": f"#{self._notes} {{{{ n }}}} {seen} {more}"},
        }

    def _sequence(self, depth, deeds):
        makers = [self._delay, self._delay, self._wait, self._assign, *deeds, *deeds]
        steps = []
        for _ in range(self._random.randint(1, depth + 1)):
            is_block = depth and self._random.random() < 0.35
            steps += self._block(lambda: self._sequence(depth - 1, deeds)) if is_block else self._pick(makers)()
        return [*steps, self._note()]

    def _block(self, inner):
        match self._pick(["choose", "if", "count", "for_each", "until", "parallel", "parallel", "condition"]):
            case "choose":
                options = [{"conditions": [self._condition()], "sequence": inner()} for _ in range(2)]
                return [{"choose": options, "default": inner()}]
            case "if":
                return [{"if": [self._condition()], "then": inner(), "else": inner()}]
            case "count":
                return [{"repeat": {"count": 2, "sequence": [*inner(), self._note("{{ repeat.index }}")]}}]
            case "for_each":
                return [{"repeat": {"for_each": ["a", "b"], "sequence": [*inner(), self._note("{{ repeat.item }}")]}}]
            case "until":
                return [{"repeat": {"until": [self._condition()], "sequence": [*self._delay(), *inner()]}}]
            case "parallel":
                return [{"parallel": [{"sequence": inner()} for _ in range(2)]}]
        return [self._condition()]

    def _delay(self):
        return [{"delay": self._ticks()}]

    def _wait(self):
        awaited = self._pick(
            [
                {"wait_template": f"{{{{ is_state('{self.door}', 'off') }}}}"},
                {"wait_template": f"{{{{ is_state('{self.timer}', 'idle') }}}}"},
                {"wait_for_trigger": [self._outer_trigger()]},
                {"wait_for_trigger": [self._inner_trigger()]},
            ]
        )
        limit = {"timeout": self._ticks(), "continue_on_timeout": self._random.random() < 0.8}
        return [awaited | self._pick([limit, limit, limit, {}]), self._note("{{ wait.completed }}")]

    def _assign(self):
        return [{"variables": {"n": f"{{{{ n + 1 + states('{self.tally}') | int }}}}"}}]

    def _count(self):
        return [{"action": "input_number.increment", "target": {"entity_id": self.tally}}]

    def _switch(self):
        return [{"action": f"input_boolean.{self._pick(['toggle', 'turn_on'])}", "target": {"entity_id": self.flag}}]

    def _use_timer(self):
        target = {"target": {"entity_id": self.timer}}
        start = {"action": "timer.start", **target, "data": {"duration": self._ticks(kind=TimerTicks)}}
        pause = [{"action": "timer.pause", **target}, *self._delay()]
        return self._pick([[start], [start], [start], [{"action": "timer.cancel", **target}], [*pause, start]])

    def _call_script(self):
        script, values = f"script.{self.name}", {"n": "{{ n + 10 }}"}
        waited_for = {"action": script, "data": values}
        started = {"action": "script.turn_on", "target": {"entity_id": script}, "data": {"variables": values}}
        return [self._pick([waited_for, started])]
