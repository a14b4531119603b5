using System;
using System.Collections.Generic;
using System.Linq;

namespace Orrery
{
    /// <summary>What the player does with the controls during one frame.</summary>
    public sealed class PilotInput
    {
        /// <summary>The thrust along the nose, from -1 to 1.</summary>
        public double Forward { get; set; }

        /// <summary>The thrust to the left, from -1 to 1.</summary>
        public double Left { get; set; }

        /// <summary>The turn to the left, from -1 to 1.</summary>
        public double Turn { get; set; }

        /// <summary>The point to aim at, counted from the scene's origin as a pose is. Its heading is ignored.</summary>
        public Placement? Aim { get; set; }

        /// <summary>Whether the trigger is held.</summary>
        public bool Fire { get; set; }

        /// <summary>The weapon groups that the trigger fires. Null stands for all of them.</summary>
        public IReadOnlyList<int>? Groups { get; set; }
    }

    /// <summary>
    /// Turns a player's input into controls, and shows the ship where those controls will take it.
    /// The ship's pose in the scene answers the input in the same frame. When a view shows the ship
    /// somewhere else, the pilot flies it again from there, and fades the difference out.
    /// </summary>
    public sealed class Pilot
    {
        /// <summary>The clock begins this many ticks ahead of the first view.</summary>
        private const double FirstLead = 3;
        /// <summary>With no view for this long, the galaxy has paused, and the ship waits for it.</summary>
        private const double MaxAheadSeconds = 1.5;

        private readonly double tickRate;
        private readonly double maxRewind;
        /// <summary>There is none while the ship is not flying.</summary>
        private Prediction? prediction;
        /// <summary>The triggers that were held since the last controls, so that no tap is lost.</summary>
        private Json? tapped;

        /// <summary>The scene must be given the views of the ship's surroundings.</summary>
        public Pilot(string ship, Welcome welcome)
        {
            Ship = ship;
            tickRate = Math.Max(1, welcome.TickRate);
            maxRewind = welcome.MaxRewind;
        }

        public string Ship { get; }

        /// <summary>If a view came before the last frame, how many metres it moved the predicted ship.</summary>
        public double? Correction { get; private set; }

        /// <summary>The tick at which the ship is shown, with its fraction, if the ship is flying.</summary>
        public double? Tick => prediction?.Clock.Now;

        private double MaxAheadTicks => MaxAheadSeconds * tickRate;

        /// <summary>
        /// Runs one frame, and returns the controls to give to <see cref="Client.SetControls"/>.
        /// Call it after <see cref="Scene.Advance"/>, with the same seconds.
        /// </summary>
        public List<Controls> Fly(Scene scene, PilotInput input, double seconds)
        {
            var ship = scene.Find(Ship);
            var axes = new Axes { Forward = Axis(input.Forward), Left = Axis(input.Left), Turn = Axis(input.Turn) };
            Correction = null;
            Reconcile(scene, ship?.Entity);
            var controls = Advance(scene, input, axes, seconds);
            // The server judges a shot against no older a picture than this.
            scene.Playback.EarliestTick = Tick - maxRewind;
            if (ship != null)
            {
                var isFree = ship.Entity.Status?.UnderOrders != true && ship.Entity.Handling?.Towed == false;
                ship.Predicted = isFree ? prediction?.Pose(axes, scene.Playback.Now) : null;
            }
            return controls;
        }

        /// <summary>Rounds as the server does. What is not a number counts as 0.</summary>
        private static double InHundredths(double value) =>
            double.IsFinite(value) ? Math.Round(value * 100, MidpointRounding.AwayFromZero) / 100 : 0;

        private static double Axis(double value) => InHundredths(Math.Clamp(value, -1, 1));

        private bool IsWaiting(Prediction flight) => flight.Clock.Now > flight.Seen + MaxAheadTicks;

        /// <summary>Takes on the latest view, if it is new.</summary>
        private void Reconcile(Scene scene, Entity? ship)
        {
            if (scene.Playback.Latest is not Arrival view || ship?.Motion is not double[] motion || ship.Handling == null || ship.Controls == null)
            {
                prediction = null;
                return;
            }
            if (prediction?.Seen == view.Tick) return;
            var model = new FlightModel(ship.Handling, scene, 1 / tickRate / view.Dilation);
            var place = new Placement(motion[0], motion[1], motion[4]);
            var state = new ShipState { Place = place, VelocityX = motion[2], VelocityY = motion[3], Seconds = view.Seconds };
            if (prediction != null && prediction.Seen <= view.Tick && view.Tick <= prediction.NextTick && !IsWaiting(prediction))
            {
                prediction.Model = model;
                Correction = prediction.FlyAgain(view.Tick, state, ship.Controls, scene.Playback.Now);
            }
            else
            {
                prediction = new Prediction(view.Tick, Math.Max(prediction?.Lead ?? 0, FirstLead), state, model);
            }
        }

        /// <summary>Moves the clock on, and makes the controls of each tick that has ended on it.</summary>
        private List<Controls> Advance(Scene scene, PilotInput input, Axes axes, double seconds)
        {
            var all = new List<Controls>();
            if (prediction == null || IsWaiting(prediction))
            {
                tapped = null;
                return all;
            }
            Json? held = null;
            if (input.Fire) held = input.Groups == null ? true : Json.List(input.Groups.Select(group => (Json)(long)group));
            tapped = held ?? tapped;
            prediction.Clock.Advance(Math.Min(seconds * scene.Playback.Rate / prediction.Model.StepSeconds, MaxAheadTicks));
            // A garbled report of lateness could put the clock years ahead.
            if (prediction.Clock.Now - prediction.NextTick > 10 * MaxAheadTicks)
            {
                prediction = null;
                return all;
            }
            var seen = (long)Math.Round(Math.Max(0, scene.ShownTick), MidpointRounding.AwayFromZero);
            while (prediction.NextTick + 1 <= prediction.Clock.Now)
            {
                var controls = new Controls(Ship) { Forward = axes.Forward, Left = axes.Left, Turn = axes.Turn, Seen = seen };
                controls.Fire = tapped ?? held ?? false;
                controls.Tick = prediction.NextTick;
                if (input.Aim is Placement aim)
                {
                    var from = prediction.State.Place;
                    controls.Aim = new[] { InHundredths(aim.X + scene.Origin.X - from.X), InHundredths(aim.Y + scene.Origin.Y - from.Y) };
                }
                all.Add(controls);
                tapped = null;
                prediction.Step(axes);
            }
            // At a high speed, or after a long frame, the first and the last say all that matters.
            if (all.Count > 2) all.RemoveRange(1, all.Count - 2);
            return all;
        }
    }
}
