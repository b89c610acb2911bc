// Uses the comparison page as a reader would, and leaves what it saw in the title.
{
  const texts = selector => [...document.querySelectorAll(selector)].map(found => found.textContent);
  const functions = () => texts(".loop td:nth-child(3)");
  const click = selector => document.querySelector(selector).click();
  const choose = (id, value) => {
    const control = document.getElementById(id);
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const seen = { charted: texts("#standings > span"), rows: [functions().length] };
  click("#more");
  seen.rows.push(functions().length);
  choose("project", "one");
  seen.inProject = functions().length;
  click("th:nth-child(3) button");
  seen.sorted = functions();
  click(".loop");
  seen.injected = document.querySelectorAll("img, b").length;
  click("th:nth-child(3) button");
  seen.reversed = functions()[0];
  choose("grade", "open");
  seen.open = functions();
  choose("grade", "all");
  choose("search", "TEN");
  seen.found = functions();
  click(".loop");
  seen.headings = texts(".detail h3");
  seen.exact = texts(".answers tr:nth-child(2) td");
  click(".loop");
  seen.closes = texts(".detail").length === 0;
  document.title = JSON.stringify(seen);
}
