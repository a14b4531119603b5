using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>Runs ahead of the server's clock by just enough that controls come in time. Its times are in ticks.</summary>
    internal sealed class PilotClock
    {
        /// <summary>The lead follows this many of the last controls that the zone has reported on.</summary>
        private const int Window = 90;
        /// <summary>This share of the controls may come late.</summary>
        private const double LateShare = 0.05;
        /// <summary>The clock runs at most this share too fast or too slow, to reach the lead that it should have.</summary>
        private const double MaxSlew = 0.1;

        /// <summary>For each of the last controls, the offset with which they would have come just in time.</summary>
        private readonly Queue<double> needed = new Queue<double>();
        private readonly double[] sorted = new double[Window];
        private double elapsed;

        public PilotClock(double tick) => Offset = tick;

        /// <summary>The clock, less the time that has passed in the game.</summary>
        public double Offset { get; private set; }

        public double Now => elapsed + Offset;

        /// <summary>The first report sets the clock, which until then was a guess.</summary>
        public void NoteNeeded(double offset)
        {
            if (needed.Count == 0) Offset = Math.Max(Offset, offset);
            if (needed.Count == Window) needed.Dequeue();
            needed.Enqueue(offset);
        }

        public void Advance(double ticks)
        {
            elapsed += ticks;
            if (needed.Count == 0) return;
            needed.CopyTo(sorted, 0);
            Array.Sort(sorted, 0, needed.Count);
            var wanted = sorted[needed.Count - 1 - (int)(needed.Count * LateShare)];
            Offset += Math.Min(Math.Max(wanted - Offset, -MaxSlew * ticks), MaxSlew * ticks);
        }
    }

    /// <summary>One unbroken flight of the player's ship ahead of the server.</summary>
    internal sealed class Prediction
    {
        /// <summary>Controls are remembered for this long after their tick, until the zone reports on them.</summary>
        private const long KeptTicks = 256;

        /// <summary>The controls that were sent for the last ticks, oldest first.</summary>
        private readonly Queue<(long Tick, Axes Axes, double ClockOffset)> sent = new Queue<(long, Axes, double)>();
        /// <summary>The tick of the last controls that the zone has reported on.</summary>
        private long? reported;
        private Correction correction;

        public Prediction(long tick, double lead, ShipState state, FlightModel model)
        {
            Clock = new PilotClock(tick + lead);
            Model = model;
            Seen = tick;
            Lead = lead;
            NextTick = tick;
            State = state;
        }

        public PilotClock Clock { get; }
        public FlightModel Model { get; set; }
        /// <summary>The tick of the last view.</summary>
        public long Seen { get; private set; }
        /// <summary>How far the clock was ahead of that view when it came.</summary>
        public double Lead { get; private set; }
        /// <summary>The first tick for which no controls have been sent.</summary>
        public long NextTick { get; private set; }
        /// <summary>The ship as <see cref="NextTick"/> begins.</summary>
        public ShipState State { get; private set; }

        public void Step(Axes axes)
        {
            // Controls that only catch up with the clock count as sent by a clock that much slower.
            var backlog = Math.Floor(Clock.Now - (NextTick + 1));
            sent.Enqueue((NextTick, axes, Clock.Offset - backlog));
            State = Model.Step(State, axes);
            NextTick++;
        }

        /// <summary>
        /// Flies the ship from where a view has it, with the controls that the view does not show yet.
        /// Returns how many metres from the last prediction that ends.
        /// </summary>
        public double FlyAgain(long tick, ShipState state, AppliedControls applied, double nowSeconds)
        {
            var before = State.Place;
            State = state;
            foreach (var controls in sent)
            {
                if (controls.Tick == applied.Tick && controls.Tick != reported && applied.Arrived is long arrived)
                {
                    Clock.NoteNeeded(controls.ClockOffset + (arrived - controls.Tick));
                }
                if (controls.Tick >= tick) State = Model.Step(State, controls.Axes);
            }
            reported = applied.Tick ?? reported;
            Seen = tick;
            Lead = Clock.Now - tick;
            while (sent.Count > 0 && sent.Peek().Tick + KeptTicks < tick)
            {
                sent.Dequeue();
            }
            correction.Add(before, State.Place, nowSeconds);
            return before.DistanceTo(State.Place);
        }

        /// <summary>Where to show the ship: part of the way through the next tick, under the present input.</summary>
        public Placement Pose(Axes axes, double nowSeconds)
        {
            var share = Math.Clamp(Clock.Now - NextTick, 0, 1);
            return correction.Apply(State.Place.Towards(Model.Step(State, axes).Place, share), nowSeconds);
        }
    }
}
