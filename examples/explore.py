# %% [markdown]
# # Exploring a run
# Make the run first: `commonality cluster examples/news.jsonl --out out`. Nothing below
# starts Spark. In a notebook, leave out `print` and `savefig` to get tables, links and plots.

# %%
import commonality_spark as cs

result = cs.Result.load("out")
print(result.show(stories=True))
result.plot_timeline(stories=True).savefig("timeline.png")

# %% What happened in one week?
print(result.show(start="2024-03-04", end="2024-03-10"))

# %% From a name to its events, and to the story that they form
print(result.show(search="Petrel", by_date=True))
story = result.show(search="Petrel", stories=True).table["story"][0]
print(result.show(story=story))
result.plot_story(story).savefig("story.png")

# %% From an event to its articles, and to why one of them is there
event = result.show(search="Petrel").table["cluster"][0]
articles = result.show(event, articles=True, by_date=True)
print(articles)
print(result.explain(articles.table["id"][0], top=5))
