// WCAG 2 AA under axe, in light and dark, on a desk and on a phone; and use by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { IS_FIREFOX } from "./support/browser.js";
import { NEW_PATH, READ, REPOSITORY, SECRET_PLAN, allow, bigPlan, example, policy, trust } from "./support/inputs.js";
import { visit } from "./support/visit.js";

const RULES = { runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"] };

/** Each brings the page into a state, from the one before it. */
const STATES = {
  "first visit": ({ shows }) => shows("Or try one of these."),
  async "every kind of explanation, unfolded"({ paste, button, shows }) {
    const after = policy(allow(["s3:Put*", "s3:PutObject", "iam:CreatePolicyVersion", "s3:GetObjcet"]));
    await paste(policy(allow(["s3:PutObject", "sqs:SendMessage", "sqs:SendMessage"])), after);
    for (const name of [/^Gains/, "Edit request", "Show hidden differences", "Share"])
      await button(name).first().click();
    await shows("Copy link");
  },
  async "raw text"({ page, tab }) {
    await tab("Raw text").click();
    await page.locator(".lines").waitFor();
  },
  async "who can now do what"({ paste, tab, shows }) {
    await paste(...NEW_PATH);
    await tab("Who").click();
    await shows("Can now become admin");
  },
  async "marked characters"({ page, paste, tab }) {
    await tab("Semantic").click();
    await paste(example("swapped-digits/before.json"), example("swapped-digits/after.json"));
    await page.getByText("123456798012").last().waitFor();
  },
  async "a doubt, and the settings"({ paste, button }) {
    await paste(trust("arn:aws:iam::111122223333:role/ci"), trust("AROAEXAMPLE7CONTRACT2"));
    await button("Map the ids").click();
  },
  async "forbid rules"({ button }) {
    await button("Forbid rules").click();
    await button("No reading of one bucket").click();
  },
  async "a plan"({ paste, button }) {
    await paste(bigPlan().text);
    await button("39 resources with no real change").waitFor();
  },
  async "no change"({ paste, says }) {
    await paste(READ, READ.replaceAll(" ", ""));
    await says("No real change");
  },
  async "an error"({ paste, button }) {
    await paste(READ, "{");
    await button("Go to line 1").waitFor();
  },
  async "a search, and Undo"({ button }) {
    await button("Undo").click();
    await button("Find").first().click();
  },
  async "hidden secrets"({ paste, button }) {
    await paste(SECRET_PLAN);
    await button("Show the text").first().waitFor();
  },
  async "folders, with a closed finding"({ openFolder, button }) {
    await openFolder("Before", REPOSITORY[0]);
    await openFolder("After", REPOSITORY[1]);
    await button(/^aws_iam_policy.app/).click();
  },
  async "a bad request and a bad account"({ page, button }) {
    await button("Account and ids").click();
    await page.getByLabel("Own account").fill("1");
    await button("Edit request").click();
    await page.getByLabel("Action", { exact: true }).fill("s3:*");
  },
};

for (const colorScheme of ["light", "dark"]) {
  for (const width of [1280, 360]) {
    test(`no violations and no sideways scroll, ${colorScheme}, ${width} pixels wide`, async (t) => {
      const site = await visit(t, { colorScheme, viewport: { width, height: 800 } });
      // Playwright cannot set the system's colours in Firefox.
      if (IS_FIREFOX)
        await site.page.evaluate((scheme) => (document.documentElement.style.colorScheme = scheme), colorScheme);
      await site.page.evaluate(axe.source);
      for (const [state, reach] of Object.entries(STATES)) {
        await reach(site);
        await site.page.locator(".result.final").waitFor();
        const { violations } = await site.page.evaluate((rules) => window.axe.run(rules), RULES);
        const found = violations.flatMap(({ nodes }) => nodes.map((node) => `${node.html}: ${node.failureSummary}`));
        assert.deepEqual(found, [], state);
        assert.equal(
          await site.page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth),
          0,
          state,
        );
      }
    });
  }
}

test("a keyboard alone reaches an example and unfolds its report", async (t) => {
  const { page, says, shows, button } = await visit(t);
  const activate = async (name) => {
    const hasFocus = () => button(name).evaluate((control) => control.matches(":focus-visible"));
    for (let presses = 0; !(await hasFocus()); presses++) {
      assert.ok(presses < 40, `Tab does not reach ${name}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await activate("One real change in the noise");
  await says("More access");
  await activate("2 unchanged statements");
  await shows("logs:PutLogEvents");
});
