"""A user of one locker learns nothing of another, at any endpoint of the OpenAPI document."""

import json
import re
from collections.abc import Iterator
from typing import Any

from web import Client, WebTest, report

HIDDEN = [
    "#Secrets/SecretIntake",
    "point:#secrets/SecretShut",
    "#Secrets/SecretReceive",
    " #SECRETS / SecretIn",
    "#Secrets/SecretInn",
    "#Lab/../Secrets/SecretOut",
    "SecretOut",
    "@b",
]
OWN = ["#Lab/Intake", "#Lab/Shut", "#Lab/Send", "#Lab/Receive", "#Lab/In", "#Lab/SecretOut"]
SAMPLES: dict[str, Any] = {
    "name": "#Lab/Shut",
    "to": "#Lab/Out",
    "id": "1",
    "all": True,
    "direction": "out",
    "messages": -1,
    "priority": "normal",
    "directory": "relative",
    "user": "lab",
    "password": "not the right one",
    "set": {"Note": ["changed"]},
}


def timeless(value: Any) -> str:
    return re.sub(
        r'("(uptime_ns|ns|turns)": |segue_uptime_seconds )[\d.e-]+', "", json.dumps(value)
    )


class LockerTest(WebTest):
    def setUp(self) -> None:
        super().setUp()
        self.start("[notifications]\nqueue_size = 1")
        self.lab = self.user("lab", "--operate", "Lab")

    def fill_secrets(self) -> list[str]:
        """Returns the ids of a message in each state."""
        fates = {"delivered": "", "failed": "", "held": "hold", "queued": "wait"}
        for state, fate in fates.items():
            self.feed("Secrets", report(f"Secret{state}", fate, "" if state == "failed" else "X"))
        self.wait_until(lambda: len(self.standing()) == 2)
        return [self.id_of(f"Secret{state}", state) for state in fates]

    def requests(self, choices: dict[str, list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
        """For each endpoint, a plain request, and one with each choice for a field that it has."""
        for path, methods in self.document["paths"].items():
            content = methods.get("post", {}).get("requestBody", {}).get("content", {})
            schema = content.get("application/json", {}).get("schema", {})
            known = schema.get("properties", {})
            wanted = [*schema.get("required", []), *({"all", "set"} & known.keys())]
            plain = {field: SAMPLES[field] for field in wanted}
            yield path, plain
            for field in choices.keys() & known.keys():
                yield from ((path, plain | {field: choice}) for choice in choices[field])

    def survey(self, client: Client, choices: dict[str, list[Any]]) -> list[tuple[str, int, str]]:
        answers = []
        for path, fields in self.requests(choices):
            status, body, _ = client.ask(path, **fields)
            text = timeless(body)
            for choice in [*fields.get("ids", []), fields.get("id", "-")]:
                text = text.replace(f" {choice}", " ID")
            answers.append((path, status, text))
        return answers

    def secrets(self) -> str:
        status = self.chief("status")
        components = [each for each in status["points"] + status["routes"] if "#S" in each["name"]]
        kept = ("state", "queued", "messages", "priority", "throttle_in", "throttle_out")
        queues = [self.chief(f"{queue}/list") for queue in ("errors", "held")]
        return json.dumps([[[each[key] for key in kept] for each in components], queues])

    def test_what_happens_in_another_locker_changes_no_answer(self) -> None:
        choices: dict[str, list[Any]] = {
            "name": HIDDEN + OWN,
            "component": HIDDEN + OWN,
            "to": HIDDEN,
            "value": ["Secretheld"],
            "text": ["Secret"],
            "cause": ["SecretReason"],
            "state": ["delivered", "failed", "held", "queued"],
            "limit": [1],
        }
        self.survey(self.lab, choices)  # It leaves the locker's own components stopped.
        before = self.survey(self.lab, choices)
        self.fill_secrets()
        secrets = self.secrets()
        after = self.survey(self.lab, choices)
        self.assertEqual({path for path, _, _ in after}, self.document["paths"].keys())
        for earlier, later in zip(before, after, strict=True):
            self.assertEqual(earlier, later)
        self.assertEqual(self.secrets(), secrets)

    def test_no_answer_has_a_name_from_another_locker(self) -> None:
        self.fill_secrets()
        self.feed("Lab", report("1", "cross", name=""), report("2", "cross"))
        self.feed("Secrets", report("3", "cross", name=""), report("4", "cross"))
        states = ("failed", "delivered") * 2
        ids = [self.id_of(patient, state) for patient, state in zip("1234", states)]
        names = [*OWN[:-1], "#Lab/Arrivals", "#Lab/ecretOut", "#Lab/Arrival"]
        choices: dict[str, list[Any]] = {"name": names, "component": names, "to": names, "id": ids}
        for client in (self.user("reader", "--view", "Lab"), self.lab):
            for path, _, text in self.survey(client, choices):
                self.assertNotIn("secret", text.lower(), path)
        self.assertIn("Secret", str(self.survey(self.user("all", "--view", "*"), choices)))

    def test_a_hidden_message_or_name_is_as_one_that_is_not_there(self) -> None:
        ids = self.fill_secrets()
        secrets = self.secrets()

        def survey(ids: list[str], name: str) -> list[tuple[str, int, str]]:
            lists = [[each] for each in ids]
            names = {field: [name] for field in ("name", "component", "to")}
            return self.survey(self.lab, {"id": ids, "ids": lists, **names})

        survey(ids, "#Secrets/SecretShut")
        absent = survey([str(int(each) + 10**12) for each in ids], "#Nowhere/Nothing")
        self.assertEqual(survey(ids, "#Secrets/SecretShut"), absent)
        self.assertEqual(self.secrets(), secrets)

    def test_a_path_ends_at_a_lock(self) -> None:
        self.feed("Lab", report("1", "cross"))
        self.feed("Secrets", report("2", "cross"))
        leaving, coming = self.id_of("1", "delivered"), self.id_of("2", "delivered")

        (stay,) = self.lab("messages/show", id=leaving)["stays"]
        self.assertEqual((stay["state"], stay["to"]), ("left", {"locked": True}))
        self.assertEqual(self.lab.ask("messages/content", id=leaving, step=3).status, 400)
        self.assertEqual(self.lab("messages/search", text="SecretStamp")["messages"], [])
        self.assertEqual(len(self.found(text="SecretStamp")), 1)
        (stay,) = self.lab("messages/show", id=coming)["stays"]
        self.assertEqual((stay["first_step"], stay["from"]), (0, {"locked": True}))

        here, there = self.chief("messages/show", id=leaving)["stays"]
        self.assertEqual((here["to"]["locker"], there["from"]["locker"]), ("Secrets", "Lab"))

        self.assertIn({"kind": "lock"}, self.lab("path", name="#Lab/Intake")["nodes"])
        self.assertEqual(self.lab("uses", name="#Lab/Send"), {"routes": [], "has_locked": True})
        self.assertEqual(
            self.chief("uses", name="#Lab/Send")["routes"], ["#Secrets/SecretArrivals"]
        )

    def test_a_viewer_changes_nothing(self) -> None:
        ids = self.fill_secrets()
        secrets = self.secrets()
        choices: dict[str, list[Any]] = {"name": HIDDEN, "id": ids, "ids": [[each] for each in ids]}
        for rights in (["--view", "*"], ["--view", "Secrets", "--operate", "Lab"]):
            viewer = self.user(f"viewer{len(rights)}", *rights)
            self.survey(viewer, choices)
            self.assertEqual(viewer.ask("errors/delete", ids=[ids[1]]).status, 403)
            self.assertEqual(viewer.ask("messages/resend", id=ids[0], to="#Lab/Out").status, 403)
            self.assertEqual(viewer.ask("reload").status, 403)
        self.assertEqual(self.secrets(), secrets)

    def test_a_message_cannot_be_sent_into_another_locker(self) -> None:
        self.feed("Secrets", report("1", "cross", name=""))
        ids = [self.id_of("1", "failed")]
        self.assertEqual(self.lab.ask("errors/reinject", ids=ids).status, 403)
        self.assertEqual(self.lab("errors/reinject", all=True), {"count": 0})
        self.assertEqual(self.lab.ask("errors/redirect", ids=ids, to=HIDDEN[0]).status, 403)
        self.assertEqual(self.lab("errors/redirect", ids=ids, to="#Lab/Out"), {"count": 1})
