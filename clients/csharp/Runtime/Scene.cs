using System;
using System.Collections.Generic;
using System.Linq;

namespace Orrery
{
    /// <summary>
    /// A game's picture of what its subscriptions show. It merges any number of one client's
    /// subscriptions, so that a ship from one has its fittings from another. It follows one zone's clock.
    /// </summary>
    public sealed class Scene
    {
        /// <summary>A game that never advances its scene keeps this many effects.</summary>
        private const int MaxWaitingEffects = 65_536;
        /// <summary>The origin moves once the followed object is this far from it, so that poses fit a float.</summary>
        private const double RecentreMetres = 4096;

        private readonly Dictionary<string, SceneObject> objects = new Dictionary<string, SceneObject>();
        /// <summary>The effects whose tick is not shown yet, oldest first.</summary>
        private readonly Queue<Effect> waitingEffects = new Queue<Effect>();
        private long objectsMade;
        /// <summary>The first tick whose effects have not come.</summary>
        private long effectsUntil;

        /// <summary>An object has come into view. A parent comes before its children.</summary>
        public event Action<SceneObject>? Created;

        /// <summary>A view has changed an object's components.</summary>
        public event Action<SceneObject>? Changed;

        /// <summary>An object has left the view. A view of a zone also gives a <see cref="RemovalReason"/>.</summary>
        public event Action<SceneObject, string?>? Removed;

        /// <summary>A shot, a hit or the like has happened at the tick that is now shown.</summary>
        public event Action<Effect>? EffectReached;

        /// <summary>The position in the zone from which poses count. It moves only in <see cref="Advance"/>.</summary>
        public Placement Origin { get; private set; }

        /// <summary>The origin is kept near this object.</summary>
        public SceneObject? Followed { get; set; }

        /// <summary>The objects, in no particular order.</summary>
        public IReadOnlyCollection<SceneObject> Objects => objects.Values;

        /// <summary>The tick that the poses show, with its fraction. It trails the latest view.</summary>
        public double ShownTick => Playback.ShownTick;

        internal Playback Playback { get; } = new Playback();

        /// <summary>Subscribes to a topic, and applies its views. Its objects are removed when it ends.</summary>
        public Subscription Watch(Client client, Topic topic, Interest? interest = null)
        {
            var subscription = client.Subscribe(topic, interest);
            subscription.ViewReceived += Apply;
            subscription.Ended += _ => Forget(subscription.Id);
            return subscription;
        }

        /// <summary>The object that has this id, while it is in the scene.</summary>
        public SceneObject? Find(string? id) => id != null && objects.TryGetValue(id, out var found) ? found : null;

        /// <summary>Lists the parts of an object, such as the fittings of a ship.</summary>
        public IEnumerable<SceneObject> Children(SceneObject parent) =>
            objects.Values.Where(child => child.Entity.Parent == parent.Id).OrderBy(child => child.Number);

        /// <summary>Takes a whole view, and then raises the events for it.</summary>
        public void Apply(View view)
        {
            if (view.Seconds is double seconds) Playback.NoteView(view, seconds);
            QueueEffects(view);
            var touched = new List<SceneObject>(view.Changed.Count);
            void Touch(SceneObject item)
            {
                if (!item.IsTouched) touched.Add(item);
                item.IsTouched = true;
            }
            foreach (var id in view.Snapshot ? objects.Keys : (IEnumerable<string>)view.Removed)
            {
                if (Find(id) is SceneObject item && item.Forget(view.Id)) Touch(item);
            }
            foreach (var change in view.Changed)
            {
                Touch(Update(change, view));
            }
            Announce(touched, view);
        }

        /// <summary>Removes what only this subscription has shown. Call it when the subscription has ended.</summary>
        public void Forget(long subscription) => Apply(new View(subscription, tick: 0, dilation: 1, applied: 0) { Snapshot = true });

        /// <summary>Lets a frame's time pass, and raises the effects that it reaches.</summary>
        public void Advance(double seconds)
        {
            Playback.Advance(seconds);
            if (PoseInZone(Followed) is Placement followed && followed.DistanceTo(Origin) > RecentreMetres)
            {
                Origin = new Placement(followed.X, followed.Y, 0);
            }
            // The effects of the latest view are due at the latest when that view is shown.
            var dueBefore = Playback.Latest?.Seconds > Playback.Shown ? ShownTick : double.PositiveInfinity;
            while (waitingEffects.TryPeek(out var effect) && effect.Tick < dueBefore)
            {
                waitingEffects.Dequeue();
                EffectReached?.Invoke(effect);
            }
        }

        /// <summary>
        /// Where an object is at the shown tick, or where its <see cref="Pilot"/> predicts it, counted
        /// from the origin. Returns null for an object that is not in space.
        /// </summary>
        public Placement? Pose(SceneObject? item) =>
            PoseInZone(item) is Placement pose ? new Placement(pose.X - Origin.X, pose.Y - Origin.Y, pose.Heading) : null;

        private Placement? PoseInZone(SceneObject? item)
        {
            if (item == null || !item.IsShown) return null;
            if (item.Track != null) return item.Predicted ?? item.Track.At(Playback);
            return item.Entity.Orbit is double[] orbit ? Placement.InOrbit(orbit, Playback.Shown) : null;
        }

        private void QueueEffects(View view)
        {
            foreach (var effect in view.Effects)
            {
                // Two subscriptions to one zone bring the same effects.
                if (view.Snapshot || effect.Tick >= effectsUntil) waitingEffects.Enqueue(effect);
                if (waitingEffects.Count > MaxWaitingEffects) waitingEffects.Dequeue();
            }
            if (view.Seconds != null && (view.Snapshot || view.Tick > effectsUntil)) effectsUntil = view.Tick;
        }

        private SceneObject Update(Entity change, View view)
        {
            if (!objects.TryGetValue(change.Id, out var item))
            {
                item = new SceneObject(change.Id, ++objectsMade);
                objects.Add(change.Id, item);
            }
            if (change.Motion != null)
            {
                var seconds = view.Seconds ?? Playback.Shown;
                if (item.Track != null && Playback.Now > 0 && !view.Snapshot) item.Track.Push(seconds, change.Motion, Playback);
                else item.Track = new Track(seconds, change.Motion);
            }
            item.Update(view.Id, change);
            return item;
        }

        /// <summary>The scene is whole before the first event, whose handler may read it or apply another view.</summary>
        private void Announce(List<SceneObject> touched, View view)
        {
            var removed = new List<SceneObject>();
            var created = new List<SceneObject>();
            var changed = new List<SceneObject>(touched.Count);
            foreach (var item in touched)
            {
                if (item.IsShown) item.MergeParts();
                else objects.Remove(item.Id);
                (!item.IsShown ? removed : item.IsNew ? created : changed).Add(item);
                item.IsNew = false;
                item.IsTouched = false;
            }
            var reasons = view.Removals.ToLookup(removal => removal.Id, removal => removal.Reason);
            foreach (var item in removed.OrderByDescending(item => item.Number))
            {
                Removed?.Invoke(item, reasons[item.Id].FirstOrDefault());
            }
            created.ForEach(item => Created?.Invoke(item));
            changed.ForEach(item => Changed?.Invoke(item));
        }
    }
}
