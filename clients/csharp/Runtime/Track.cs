using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>The difference between where an object is shown and where it is now known to be. It fades.</summary>
    internal struct Correction
    {
        /// <summary>A correction shrinks by a factor of e in this time.</summary>
        private const double SmoothingSeconds = 0.1;
        /// <summary>A larger correction than this is a jump, and is not smoothed.</summary>
        private const double MaxSmoothedMetres = 100;

        private Placement offset;
        private double madeAt;

        /// <summary>Hides that an object which was thought to be at one place is at another.</summary>
        public void Add(Placement before, Placement after, double now)
        {
            var shown = Apply(before, now);
            var turn = Placement.TurnBetween(after.Heading, shown.Heading);
            offset = shown.DistanceTo(after) > MaxSmoothedMetres ? default : new Placement(shown.X - after.X, shown.Y - after.Y, turn);
            madeAt = now;
        }

        public readonly Placement Apply(Placement placement, double now)
        {
            var share = Math.Exp((madeAt - now) / SmoothingSeconds);
            return new Placement(placement.X + offset.X * share, placement.Y + offset.Y * share, placement.Heading + offset.Heading * share);
        }
    }

    /// <summary>Where one object is at any moment, going by its last few motions.</summary>
    internal sealed class Track
    {
        /// <summary>A game that never advances its scene keeps this many motions of an object.</summary>
        private const int MaxSamples = 32;
        /// <summary>An object flies on from its last motion for at most this long.</summary>
        private const double MaxExtrapolationSeconds = 10;

        /// <summary>The motions, oldest first.</summary>
        private readonly List<Sample> samples = new List<Sample>();
        private Correction correction;

        public Track(double seconds, double[] motion) => samples.Add(new Sample(seconds, motion));

        public void Push(double seconds, double[] motion, Playback playback)
        {
            var shown = playback.Shown;
            var lastSeconds = samples[^1].Seconds;
            // Usually the shown time lies among the earlier motions, so that this one moves nothing yet.
            Placement? before = shown <= lastSeconds && lastSeconds < seconds ? null : ExactlyAt(shown);
            while (samples.Count > 0 && samples[^1].Seconds >= seconds)
            {
                samples.RemoveAt(samples.Count - 1);
            }
            samples.Add(new Sample(seconds, motion));
            while (samples.Count > MaxSamples || (samples.Count > 1 && samples[1].Seconds <= shown))
            {
                samples.RemoveAt(0);
            }
            if (before != null) correction.Add(before.Value, ExactlyAt(shown), playback.Now);
        }

        public Placement At(Playback playback) => correction.Apply(ExactlyAt(playback.Shown), playback.Now);

        private Placement ExactlyAt(double seconds)
        {
            var next = 0;
            while (next < samples.Count && samples[next].Seconds <= seconds)
            {
                next++;
            }
            var from = samples[Math.Max(0, next - 1)];
            if (next > 0 && next < samples.Count)
            {
                var to = samples[next];
                return from.Place.Towards(to.Place, (seconds - from.Seconds) / (to.Seconds - from.Seconds));
            }
            var flown = Math.Clamp(seconds - from.Seconds, -MaxExtrapolationSeconds, MaxExtrapolationSeconds);
            return new Placement(from.Place.X + from.VelocityX * flown, from.Place.Y + from.VelocityY * flown, from.Place.Heading);
        }

        /// <summary>A motion, with its time on the zone's clock.</summary>
        private readonly struct Sample
        {
            public readonly double Seconds;
            public readonly Placement Place;
            public readonly double VelocityX;
            public readonly double VelocityY;

            public Sample(double seconds, double[] motion)
            {
                Seconds = seconds;
                Place = new Placement(motion[0], motion[1], motion[4]);
                VelocityX = motion[2];
                VelocityY = motion[3];
            }
        }
    }
}
