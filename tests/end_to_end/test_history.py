"""Searching history, and resending from it."""

import shutil

from harness import free_port
from web import WebTest, report


class HistoryTest(WebTest):
    def test_commands_find_follow_and_resend_a_message(self) -> None:
        self.start()
        self.feed("Lab", report("77", "cross", "Müller"), report("78"))
        first = self.id_of("77", "delivered")
        for filters in (["77"], ["M77"], ["--text", "müller"], ["--component", "#Lab/Send"]):
            found = self.listed("messages", "search", *filters)
            self.assertEqual([each["id"] for each in found], [first], filters)
        stays = self.listed("messages", "show", first)
        self.assertEqual([each["locker"] for each in stays], ["Lab", "Secrets"])
        self.assertIn("SecretStamp", self.operate("messages", "show", first).stdout)
        original = self.operate("messages", "show", first, "--step", 0, "--raw").stdout
        self.assertEqual(original, report("77", "cross", "Müller").decode().replace("\r", "\n"))

        again = self.listed("messages", "resend", first)[0]["new_id"]
        copies = self.found(state="delivered", properties={"message:ResentFrom": [first]})
        self.assertEqual([each["id"] for each in copies], [again])

    def test_a_deleted_index_is_made_anew(self) -> None:
        self.start()
        self.feed("Lab", report("1"))
        first = self.id_of("1", "delivered")
        self.stop(self.engine)
        shutil.rmtree(self.folder / "segue-data/index")
        self.run_engine()
        self.assertEqual(self.id_of("1", "delivered"), first)

    def test_without_a_journal_a_search_says_why(self) -> None:
        self.start('[engine]\ndurability = "memory"')
        self.assertFalse(self.chief("session")["has_history"])
        self.assertIn("no history to search", self.operate("messages", "search").stderr)

    def test_a_name_is_found_in_any_case_and_character_set(self) -> None:
        self.start()
        text = report("1", "hold", "VAN MÜLLER&VAN&MÜLLER^Jörg").decode()
        declared = text.replace("|2.5", "|2.5||||||8859/1")
        self.feed("Lab", text.encode(), text.encode("latin-1"), declared.encode("latin-1"))
        names = [each["headline"]["patient_name"] for each in self.found(3, state="held")]
        self.assertEqual(names, ["VAN MÜLLER, Jörg"] * 3)
        for query in ({"value": " van Müller"}, {"text": "JÖRG"}):
            self.assertEqual(len(self.chief("messages/search", **query)["messages"]), 3)
        self.assertEqual(len(self.listed("held", "list", "--text", "JÖRG")), 3)
        self.assertEqual(self.listed("held", "list", "--text", "JORG"), [])

    def test_a_batch_is_not_listed_as_its_first_patient(self) -> None:
        self.start()
        self.feed("Lab", b"BHS|^~\\&\r" + report("1") + report("2"), report("1") + report("2"))
        for each in self.found(2, value="2"):
            self.assertEqual(list(each["headline"].values()), ["batch", "", "", ""])

    def test_counts_and_searches_follow_a_new_name(self) -> None:
        self.start()
        self.feed("Lab", report("1", name=""))
        self.wait_until(lambda: self.standing() == {("errors", "#Lab/Intake")})
        file = self.folder / "Lab.toml"
        file.write_text(file.read_text().replace('"Intake"', '"New"\nrenamed_from = "Intake"'))
        self.chief("reload")
        self.assertEqual(self.chief("component", name="#Lab/New")["summary"]["errors"], 1)
        self.assertEqual(self.found(component="#Lab/New"), self.found(component="#Lab/Intake"))
        misspelt = self.chief.ask("messages/search", component="#Lab/Neww")
        self.assertIn("did you mean", misspelt.body["error"])

    def test_a_resend_runs_no_filter_on_its_own_result(self) -> None:
        self.start()
        self.feed("Lab", report("1", "hold"))
        first = self.id_of("1", "held")
        self.chief("held/release", all=True)
        self.id_of("1", "delivered")
        steps = self.chief("messages/show", id=first)["stays"][0]["steps"]
        self.assertEqual(
            [(each["event"], each["component"]) for each in steps if not each["is_entrance"]],
            [("held", "#Lab/Intake"), ("queued", "#Lab/Intake")],
        )
        self.assertEqual(self.chief.ask("messages/resend", id=first, step=3).status, 400)
        stale = self.chief.ask("messages/resend", id=first, step=1, time=steps[3]["time"])
        self.assertEqual(stale.status, 409)
        again = self.chief("messages/resend", id=first, step=1, time=steps[1]["time"])["new_id"]
        self.assertEqual(self.id_of("1", "held"), again)

    def test_what_was_resent_to_a_peer_is_not_taken_as_coming_from_it(self) -> None:
        self.start(
            f"""
            [[point]]
            name = "Peer"
            type = "tcp-server"
            mode = "bidirectional"
            address = "127.0.0.1:{free_port()}"
            [[point]]
            name = "Back"
            type = "sink"
            [[route]]
            name = "From Peer"
            inputs = "Peer"
            outputs = "Back"
            """
        )
        self.feed("Lab", report("1"))
        again = self.chief("messages/resend", id=self.id_of("1", "delivered"), to="Peer")["new_id"]
        self.id_of("1", "queued")
        self.chief("messages/resend", id=again)
        self.assertEqual(len(self.listed("queue", "list", "Peer")), 2)
