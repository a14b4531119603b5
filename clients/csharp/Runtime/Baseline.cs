using System;
using System.Linq;

namespace Orrery
{
    /// <summary>What was last sent of one entity in a binary view, in the format's own units.</summary>
    internal sealed class Baseline
    {
        private const long MaxGapSteps = 1000;

        private Axis x;
        private Axis y;
        private long headingTrend;
        /// <summary>The zone's clock when the motion was sent.</summary>
        private long sentAt;
        private byte hull;
        private long[]? vitals;
        private long[]? controls;

        public Baseline(string id) => Id = id;

        public string Id { get; }
        public long X => x.Position;
        public long Y => y.Position;
        public long Heading { get; private set; }
        /// <summary>The last status that came as JSON. Its figures may have changed since.</summary>
        public Status? Status { get; set; }

        public static long Wrap(long angle) => ((angle + 2048) & 4095) - 2048;

        public static double Radians(long angle) => angle * 2 * Math.PI / 4096;

        public double[] ReadMotion(BitReader bits, long clock, long tickRate)
        {
            var steps = Math.Clamp(clock - sentAt, 0, MaxGapSteps);
            var order = steps > 1 ? 6 : 0;
            x.Read(bits, steps, order, tickRate);
            y.Read(bits, steps, order, tickRate);
            var heading = Wrap(Heading + (steps == 1 ? headingTrend : 0) + bits.Signed(order));
            headingTrend = steps == 1 ? Wrap(heading - Heading) : 0;
            Heading = heading;
            sentAt = clock;
            return new[] { x.Position / 100.0, y.Position / 100.0, x.Velocity / 20.0, y.Velocity / 20.0, Radians(heading) };
        }

        public Health ReadHealth(BitReader bits)
        {
            var isShielded = bits.Bits(1) == 1;
            hull = unchecked((byte)(hull + bits.Signed(0)));
            return new Health(hull: hull / 100.0, shield: isShielded);
        }

        public void ReadVitals(BitReader bits) => AddDifferences(bits, vitals ??= new long[3]);

        /// <summary>The last status that came as JSON, with the latest vitals put in.</summary>
        public Status? StatusWithVitals()
        {
            if (Status == null || vitals == null) return null;
            var status = Status.Copy();
            status.Hull = vitals[0] / 1000.0;
            status.Temperature = vitals[1];
            status.Charge = vitals[2];
            return status;
        }

        public AppliedControls ReadControls(BitReader bits)
        {
            var figures = controls ??= new long[7];
            AddDifferences(bits, figures);
            var groups = Enumerable.Range(0, 8).Where(group => (figures[3] >> group & 1) == 1);
            var fire = groups.Select(group => (long)group).ToList();
            return new AppliedControls(figures[0] / 100.0, figures[1] / 100.0, figures[2] / 100.0, fire, rewind: figures[6])
            {
                Tick = figures[4] > 0 ? figures[4] - 1 : null,
                Arrived = figures[5] > 0 ? figures[5] - 1 : null,
            };
        }

        private static void AddDifferences(BitReader bits, long[] figures)
        {
            for (var place = 0; place < figures.Length; place++)
            {
                figures[place] += bits.Signed(0);
            }
        }

        private struct Axis
        {
            public long Position;
            public long Velocity;
            private long trend;

            public void Read(BitReader bits, long steps, int order, long tickRate)
            {
                var after = Velocity + (steps == 1 ? trend : 0) + bits.Signed(order);
                Position += (Velocity * (steps - 1) + after * (steps + 1)) * 5 / (2 * tickRate) + bits.Signed(order);
                trend = steps == 1 ? after - Velocity : 0;
                Velocity = after;
            }
        }
    }
}
