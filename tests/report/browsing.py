"""Reading what a page shows."""

PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def names(page):
    return texts(page, "#list a.row > span > bdi")


def figures(page):
    return texts(page, "#list .figure")


def address(page):
    return page.evaluate("location.hash")


def links(page, within="#detail"):
    return page.eval_on_selector_all(f"{within} a[target]", "all => all.map(a => a.href)")


def bar(page, dates, within="#bars"):
    return page.locator(f"{within} button[title^='{dates}']")


def screen(page):
    """All that a reader can see, but for scrolling."""
    return page.evaluate(
        """({
          title: document.title,
          text: document.body.innerText,
          fields: [...document.querySelectorAll('input, select')].map((field) => field.value),
          marked: [...document.querySelectorAll('[aria-current], [aria-pressed=true]')]
            .map((each) => each.title || each.textContent),
        })"""
    )
