"""What an operator does, in a real Chromium."""

from browser import Browser
from web import PASSWORD, WebTest, report

MARKUP = "<img src=x onerror=alert(1)>"


class ConsoleTest(WebTest):
    def open(self, user: str = "chief", password: str = PASSWORD) -> Browser:
        browser = Browser(self.folder)
        self.addCleanup(browser.driver.quit)
        self.addCleanup(lambda: self.assertEqual(browser.complaints(), []))
        browser.log_in(f"http://127.0.0.1:{self.web_port}/", user, password)
        return browser

    def status_of(self, name: str) -> dict[str, object]:
        return dict(self.chief("component", name=name)["status"])

    def test_a_message_is_found_by_its_patient_and_followed_across_a_locker(self) -> None:
        self.start()
        self.feed("Lab", report("4711", "cross", "MÜLLER"), report("4712"))
        first = self.id_of("4711", "delivered")
        browser = self.open(password="not the password")
        browser.see("The name or the password is wrong")
        browser.type("Password", PASSWORD + "\n")
        browser.type("Find a patient", "4711\n")
        browser.see("MÜLLER 4711", "table")
        self.assertNotIn("4712", browser.text())
        browser.click("Open")
        browser.click("On to Secrets")
        browser.see("Queued for SecretArrivals", ".message > .card h2")
        browser.click("Changed by SecretStamp")
        browser.see("MSH-5 Receiving application EHR SecretStamp")
        browser.click("From Lab")
        browser.see("Queued for Send", ".message > .card h2")
        browser.click("Download")
        saved = self.folder / f"{first}.msg"
        browser.until(lambda: saved.exists() and saved.stat().st_size > 0)
        self.assertEqual(saved.read_bytes(), report("4711", "cross", "MÜLLER"))

        self.new_token("lab", "--view", "Lab")
        browser.click("Log out")
        browser.type("User", "lab")
        browser.type("Password", PASSWORD + "\n")
        browser.see("On to a locker that you may not see")
        self.assertNotRegex(browser.driver.page_source, "Secret|Resend")

    def test_a_failed_message_is_repaired_and_a_held_one_released(self) -> None:
        self.start()
        self.feed("Lab", report("4711", name=""), report("4712", "hold"))
        failed = self.id_of("4711", "failed")
        browser = self.open()
        browser.type("Find a patient", "4711\n")
        browser.click("Open")
        browser.click("Repair")
        browser.click("Edit")
        browser.until(lambda: browser.control("PID-5") == browser.driver.switch_to.active_element)
        browser.type("PID-5", "O'Hara|Ö")
        browser.click("Save and reprocess")
        browser.see("1 message reprocessed")
        self.assertEqual(self.id_of("4711", "delivered"), failed)
        browser.click("See its path")
        browser.see("Delivered to Out")
        last = len(self.chief("messages/show", id=failed)["stays"][0]["steps"]) - 1
        delivered = self.chief("messages/content", id=failed, step=last)["body"]
        self.assertEqual(delivered, report("4711", name="O'Hara\\F\\Ö").decode())

        browser.click("Hold queue")
        browser.control("Select").click()
        browser.click("Release")
        browser.see("Release: 1 message")
        browser.click("Release")
        browser.see("There are no messages here")
        self.id_of("4712", "delivered")

    def test_a_route_is_stopped_and_started_and_a_point_throttled(self) -> None:
        self.start()
        browser = self.open()
        row = "tr[data-name='route:#Lab/Intake']"
        path = "//tr[@data-name='route:#Lab/Intake']"
        browser.click("Stop", path)
        browser.see("Stop #Lab/Intake?")
        browser.click("Stop")
        browser.see("stopped", row)
        self.feed("Lab", report("1"))
        browser.see("1", f"{row} .queued")
        self.assertEqual(self.status_of("#Lab/Out")["messages"], 0)
        browser.click("Start", path)
        browser.see("running", row)
        self.id_of("1", "delivered")

        browser.click("Out", "//tr[@data-name='point:#Lab/Out']")
        browser.click("Management")
        browser.type("Messages", "1")
        browser.type("Per", "1h\n")
        browser.see("1 message per 1h")
        self.feed("Lab", report("2"), report("3"), report("4"))
        browser.see("2 queued messages")

    def test_markup_shows_as_text_on_every_page(self) -> None:
        self.start(
            f"""
            locker = "{MARKUP}"
            point = [
              {{ name = "Entry", type = "router", mode = "input" }},
              {{ name = "{MARKUP}/In", type = "sink" }},
            ]
            [[route]]
            name = "{MARKUP}"
            inputs = ["Entry"]
            outputs = ["{MARKUP}/In"]
            filter = [{{ name = "{MARKUP}", type = "require-fields", fields = ["ZZZ-9"] }}]
            """
        )
        self.feed("Lab", report(MARKUP, "hold", MARKUP), report(MARKUP, "hold", MARKUP))
        one = self.found(2, state="held")[0]["id"]
        self.chief("held/edit", all=True, set={MARKUP: [MARKUP]})
        self.chief("held/redirect", ids=[one], to=f"#{MARKUP}/{MARKUP}")
        self.found(state="failed")
        self.wait_until(lambda: bool(self.standing()))
        browser = self.open()
        for steps in (
            ["Overview", MARKUP, "Management"],
            ["Messages", "Open", "Text", "Properties"],
            ["Error queue", "Open", "Edit", "See its path"],
            ["Hold queue", "Open"],
            ["Notifications"],
        ):
            for step in steps:
                browser.click(step)
                browser.until(lambda: "Loading" not in browser.text())
                browser.see(MARKUP, "main")
                self.assertEqual(browser.driver.find_elements("css selector", "main img"), [])
        browser.click("Performance")
        browser.see("on CPU")
