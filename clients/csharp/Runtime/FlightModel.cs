using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>The controls that move a ship, each from -1 to 1.</summary>
    internal struct Axes
    {
        public double Forward;
        public double Left;
        public double Turn;
    }

    internal struct ShipState
    {
        public Placement Place;
        public double VelocityX;
        public double VelocityY;
        /// <summary>The time on the zone's clock.</summary>
        public double Seconds;
    }

    /// <summary>One step of a ship in free flight, as the zone takes it. docs/netcode.md gives the rule.</summary>
    internal sealed class FlightModel
    {
        /// <summary>A thruster whose throttle is no more than this stays off.</summary>
        private const double IdleThrottle = 0.01;

        private readonly Handling handling;
        private readonly List<(double[] Orbit, Well Well)> wells = new List<(double[], Well)>();

        public FlightModel(Handling handling, Scene scene, double stepSeconds)
        {
            this.handling = handling;
            StepSeconds = stepSeconds;
            foreach (var body in scene.Objects)
            {
                if (body.Entity.Well is Well well && body.Entity.Orbit is double[] orbit) wells.Add((orbit, well));
            }
        }

        /// <summary>The zone's time in one tick.</summary>
        public double StepSeconds { get; }

        public ShipState Step(ShipState state, Axes axes)
        {
            var dt = StepSeconds;
            var sine = Math.Sin(state.Place.Heading);
            var cosine = Math.Cos(state.Place.Heading);
            var (ahead, leftward, spin) = Thrust(axes);
            var (gravityX, gravityY) = Gravity(state);
            var speed = Placement.Length(state.VelocityX, state.VelocityY);
            double Accelerate(double before, double nose, double acceleration)
            {
                var turned = before + (nose * speed - before) * (1 - Math.Exp(-handling.Keel * dt));
                return (turned + acceleration * dt) * Math.Exp(-handling.Drag * dt);
            }
            var freeX = Accelerate(state.VelocityX, cosine, ahead * cosine - leftward * sine + gravityX);
            var freeY = Accelerate(state.VelocityY, sine, ahead * sine + leftward * cosine + gravityY);
            var freeSpeed = Placement.Length(freeX, freeY);
            var share = handling.TopSpeed is double topSpeed && freeSpeed > topSpeed ? topSpeed / freeSpeed : 1;
            var from = state.Place;
            return new ShipState
            {
                Place = new Placement(from.X + freeX * share * dt, from.Y + freeY * share * dt, from.Heading + spin * dt),
                VelocityX = freeX * share,
                VelocityY = freeY * share,
                Seconds = state.Seconds + dt,
            };
        }

        private (double Ahead, double Leftward, double Spin) Thrust(Axes axes)
        {
            (double Ahead, double Leftward, double Spin) total = default;
            foreach (var thruster in handling.Thrusters)
            {
                var response = thruster.Response;
                var throttle = Math.Min(response[0] * axes.Forward + response[1] * axes.Left + response[2] * axes.Turn, 1);
                if (throttle <= IdleThrottle) continue;
                total.Ahead += thruster.Output[0] * throttle;
                total.Leftward += thruster.Output[1] * throttle;
                total.Spin += thruster.Output[2] * throttle;
            }
            return total;
        }

        private (double X, double Y) Gravity(ShipState state)
        {
            var slopeX = 0.0;
            var slopeY = 0.0;
            var strength = 0.0;
            foreach (var (orbit, well) in wells)
            {
                var centre = Placement.InOrbit(orbit, state.Seconds);
                var inside = 1 - Math.Pow(centre.DistanceTo(state.Place) / well.Radius, 2);
                if (inside <= 0) continue;
                var steepness = 2 * well.Depth * well.Exponent * Math.Pow(inside, well.Exponent - 1) / (well.Radius * well.Radius);
                slopeX += (state.Place.X - centre.X) * steepness;
                slopeY += (state.Place.Y - centre.Y) * steepness;
                strength = well.Gravity;
            }
            var pull = -strength * Placement.Length(slopeX, slopeY);
            return (pull * slopeX, pull * slopeY);
        }
    }
}
