using System.Collections.Generic;

namespace Orrery
{
    /// <summary>An entity, for as long as it is in the scene.</summary>
    public sealed class SceneObject
    {
        /// <summary>What each subscription shows of the entity, by ascending subscription.</summary>
        private readonly SortedList<long, Entity> parts = new SortedList<long, Entity>(1);

        internal SceneObject(string id, long number)
        {
            Entity = new Entity(id);
            Number = number;
        }

        public string Id => Entity.Id;

        /// <summary>The entity with all its components, as it was last shown.</summary>
        public Entity Entity { get; private set; }

        /// <summary>This is the game's own, as for the GameObject that draws the entity.</summary>
        public object? Tag { get; set; }

        /// <summary>Objects are numbered in the order of their creation.</summary>
        internal long Number { get; }
        internal Track? Track { get; set; }
        /// <summary>Where the object is, if a pilot predicts it.</summary>
        internal Placement? Predicted { get; set; }
        internal bool IsNew { get; set; } = true;
        internal bool IsTouched { get; set; }
        internal bool IsShown => parts.Count > 0;

        internal void Update(long subscription, Entity change)
        {
            if (parts.TryGetValue(subscription, out var part)) part.Update(change);
            else parts.Add(subscription, change.Copy());
        }

        /// <summary>Returns whether the subscription had shown the object.</summary>
        internal bool Forget(long subscription) => parts.Remove(subscription);

        internal void MergeParts()
        {
            Entity = parts.Count == 1 ? parts.Values[0] : parts.Values[0].Copy();
            for (var place = 1; place < parts.Count; place++)
            {
                Entity.Update(parts.Values[place]);
            }
            if (Entity.Motion == null) Track = null;
        }
    }
}
