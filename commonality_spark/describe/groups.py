"""Both levels as one list of groups, so that they are described by the same code and jobs."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.result import Clustering
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.profiles import Profiles
from commonality_spark.describe.members import Members


@dataclass(frozen=True)
class Groups:
    """The clusters under their own numbers, and then the stories that are not just one cluster."""

    members: Members  # with the copies
    profiles: Profiles
    story: np.ndarray  # by group: the story that it is, or is in
    events: np.ndarray  # by group: how many clusters it holds
    of_story: np.ndarray  # by story: its group

    def __len__(self) -> int:
        return len(self.story)

    @staticmethod
    def of(clustering: Clustering) -> "Groups":
        placer, placement, parent = clustering.placer, clustering.placement, clustering.parent
        events = np.bincount(parent, minlength=placer.story_count)
        is_group = events != 1
        loose = (placement.story != NO_CLUSTER) & (placement.cluster == NO_CLUSTER)
        is_group[placement.story[loose]] = True
        of_story = np.empty(len(events), np.int32)
        of_story[parent] = np.arange(len(parent))
        of_story[is_group] = len(parent) + np.arange(is_group.sum())

        in_cluster = np.flatnonzero(placement.cluster != NO_CLUSTER)
        in_story = np.flatnonzero(placement.story != NO_CLUSTER)
        in_story = in_story[is_group[placement.story[in_story]]]
        members = Members.ranked(
            article=np.append(in_cluster, in_story),
            group=np.append(placement.cluster[in_cluster], of_story[placement.story[in_story]]),
            score=np.append(placement.score[in_cluster], placement.story_score[in_story]),
        )
        upper = (placer.stories or placer).profiles.of_clusters(is_group)
        upper = replace(upper, cluster=upper.cluster + len(parent))
        profiles = Profiles.concatenate([placer.profiles, upper])
        return Groups(
            members,
            replace(profiles, count=len(parent) + upper.count),
            story=np.append(parent, np.flatnonzero(is_group)),
            events=np.append(np.ones_like(parent), events[is_group]),
            of_story=of_story,
        )
