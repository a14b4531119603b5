using System;

namespace Orrery
{
    /// <summary>A position in metres, and a heading in radians from the x axis.</summary>
    public readonly struct Placement
    {
        public Placement(double x, double y, double heading)
        {
            X = x;
            Y = y;
            Heading = heading;
        }

        public double X { get; }
        public double Y { get; }
        public double Heading { get; }

        /// <summary>The turn from one heading to another, the short way. A positive turn is to the left.</summary>
        public static double TurnBetween(double from, double to)
        {
            var turn = (to - from + Math.PI) % (2 * Math.PI);
            return turn < 0 ? turn + Math.PI : turn - Math.PI;
        }

        public double DistanceTo(Placement other) => Length(other.X - X, other.Y - Y);

        /// <summary>The turn that would point this heading at the other's position.</summary>
        public double TurnTowards(Placement other) => TurnBetween(Heading, Math.Atan2(other.Y - Y, other.X - X));

        internal static double Length(double x, double y) => Math.Sqrt(x * x + y * y);

        /// <summary>Where something in an orbit is, at a time on the zone's clock.</summary>
        internal static Placement InOrbit(double[] orbit, double seconds)
        {
            var radius = orbit[0];
            var angle = 2 * Math.PI * (seconds / orbit[1] + orbit[2]);
            return new Placement(radius * Math.Cos(angle), radius * Math.Sin(angle), 0);
        }

        /// <summary>The placement that lies a share of the way to another, turning the short way.</summary>
        internal Placement Towards(Placement other, double share) =>
            new Placement(X + (other.X - X) * share, Y + (other.Y - Y) * share, Heading + TurnBetween(Heading, other.Heading) * share);
    }
}
