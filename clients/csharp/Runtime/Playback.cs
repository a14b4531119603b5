using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>A view of a zone, and when it came.</summary>
    internal sealed class Arrival
    {
        /// <summary>The game's time when the view came.</summary>
        public double At { get; set; }
        /// <summary>The zone's clock.</summary>
        public double Seconds { get; set; }
        public long Tick { get; set; }
        public long Dilation { get; set; }
    }

    /// <summary>
    /// Chooses which moment of the zone to show. That moment trails the latest view by just enough that
    /// the next view has nearly always come before it is needed. So the delay follows the network's jitter.
    /// </summary>
    internal sealed class Playback
    {
        /// <summary>The delay follows this many of the last views.</summary>
        private const int Window = 128;
        /// <summary>This share of the views may come too late.</summary>
        private const double LateShare = 0.05;
        /// <summary>The shown time runs at most this share too fast or too slow, to reach its delay.</summary>
        private const double MaxSlew = 0.1;
        /// <summary>From further off than this, the shown time jumps.</summary>
        private const double MaxDriftSeconds = 0.25;
        /// <summary>The shown time runs at most this far beyond the latest view.</summary>
        private const double MaxExtrapolationSeconds = 0.25;
        /// <summary>After this long without a view, the zone has paused, and its latest view is shown as it is.</summary>
        private const double PauseSeconds = 1;
        /// <summary>The zone's rate is measured over at least this time.</summary>
        private const double MinSpanSeconds = 1;
        /// <summary>A smaller difference of rate is more likely jitter than a change of the galaxy's speed.</summary>
        private const double NotableShare = 0.15;

        /// <summary>The last views, oldest first.</summary>
        private readonly List<Arrival> arrivals = new List<Arrival>();
        private readonly double[] limits = new double[Window];

        /// <summary>The game's time. Until it first passes, the latest view is shown as it is.</summary>
        public double Now { get; private set; }

        /// <summary>The time on the zone's clock that is shown.</summary>
        public double Shown { get; private set; }

        /// <summary>The shown time is kept from falling behind this tick.</summary>
        public double? EarliestTick { get; set; }

        public Arrival? Latest => arrivals.Count > 0 ? arrivals[^1] : null;

        public double ShownTick => Latest is Arrival last ? last.Tick + (Shown - last.Seconds) * TicksPerZoneSecond(last) : 0;

        /// <summary>The zone's seconds in one of the game's.</summary>
        public double Rate
        {
            get
            {
                if (Latest is not Arrival last) return 1;
                var first = arrivals[0];
                var usual = 1.0 / last.Dilation;
                if (last.At - first.At < MinSpanSeconds) return usual;
                var measured = (last.Seconds - first.Seconds) / (last.At - first.At);
                return Math.Abs(measured / usual - 1) > NotableShare ? measured : usual;
            }
        }

        public void NoteView(View view, double seconds)
        {
            var dilation = Math.Max(1, view.Dilation);
            var last = view.Snapshot ? null : Latest;
            // Another subscription to the zone may have brought this view, or a later one, already.
            if (last?.Tick > view.Tick) return;
            if (last == null || Now == 0 || last.Seconds > seconds || last.Dilation != dilation || IsStale(last))
            {
                arrivals.Clear();
                Shown = seconds;
            }
            else if (last.Seconds == seconds)
            {
                return;
            }
            if (arrivals.Count == Window) arrivals.RemoveAt(0);
            arrivals.Add(new Arrival { At = Now, Seconds = seconds, Tick = view.Tick, Dilation = dilation });
        }

        public void Advance(double frameSeconds)
        {
            Now += frameSeconds;
            if (Latest is not Arrival last) return;
            if (arrivals.Count < 2 || IsStale(last))
            {
                Shown = last.Seconds;
                return;
            }
            var rate = Rate;
            var step = frameSeconds * rate;
            var drift = Wanted(last, rate) - (Shown + step);
            var isFarOff = Math.Abs(drift) > MaxDriftSeconds * rate;
            Shown += step + (isFarOff ? drift : Math.Min(Math.Max(drift, -MaxSlew * step), MaxSlew * step));
            Shown = Math.Min(Shown, last.Seconds + MaxExtrapolationSeconds * rate);
        }

        private bool IsStale(Arrival arrival) => Now - arrival.At >= PauseSeconds;

        /// <summary>Returns 0 while that is unknown.</summary>
        private double TicksPerZoneSecond(Arrival last)
        {
            var first = arrivals[0];
            return last.Tick > first.Tick ? (last.Tick - first.Tick) / (last.Seconds - first.Seconds) : 0;
        }

        /// <summary>The latest time to show at which few of the last views would have come too late.</summary>
        private double Wanted(Arrival last, double rate)
        {
            var count = arrivals.Count - 1;
            for (var place = 0; place < count; place++)
            {
                // A view is needed once the shown time has reached the view before it.
                limits[place] = arrivals[place].Seconds + (Now - arrivals[place + 1].At) * rate;
            }
            Array.Sort(limits, 0, count);
            var buffered = limits[(int)(count * LateShare)];
            var ticksPerSecond = TicksPerZoneSecond(last);
            if (EarliestTick is not double earliest || ticksPerSecond == 0) return buffered;
            return Math.Max(buffered, last.Seconds + (earliest - last.Tick) / ticksPerSecond);
        }
    }
}
