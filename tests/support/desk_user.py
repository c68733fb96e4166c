"""Use the desk as a browser with no script does: read a page, and send one of its forms."""

from lxml import html


class View:
    def __init__(self, client, answer):
        self.client, self.status, self.source = client, answer.status_code, answer.text
        self.tree = html.fromstring(answer.text)

    def texts(self, path):
        return [" ".join(found.text_content().split()) for found in self.tree.xpath(path)]

    @property
    def text(self):
        return self.texts("//main")[0]

    @property
    def title(self):
        return self.texts("//h1")[0]

    @property
    def notice(self):
        return " ".join(self.texts("//*[@id='notice']"))

    @property
    def listed(self):
        return self.texts("//nav//*[@class='name']")

    def lines(self, kind):
        return self.texts(f"//li[contains(@class, 'line {kind}')]/*[@class='words']")

    def number_of_edit(self, words):
        return self.tree.xpath(f"//input[@name='drop'][contains(@aria-label, '{words}')]/@value")[0]

    def send(self, path, files=None, **fields):
        form = self.tree.xpath(f"//form[@method='post'][starts-with(@action, '{path}')]")[0]
        data = dict(form.form_values()) | fields
        return View(self.client, self.client.post(form.action, data=data, files=files))

    def decide(self, action, **fields):
        return self.send("/queue/decide", action=action, **fields)

    def undo(self):
        return self.send("/undo")

    def follow(self, words):
        return visit(self.client, self.tree.xpath(f"//main//a[contains(., '{words}')]/@href")[0])


def visit(client, address="/", **query):
    return View(client, client.get(address, params=query or None))
